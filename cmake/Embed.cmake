# cmake -DINPUT=file -DOUTPUT=file.cc -DNAMESPACE=a::b -DFUNCTION=Name -P Embed.cmake
# writes a function that returns the bytes of a file.

file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace ${NAMESPACE} {
using namespace std::string_view_literals;
std::string_view ${FUNCTION}() { return \"${bytes}\"sv; }
}
")
