#include "runtime/json/value.h"

#include <charconv>

namespace tenon::json {

int64_t Value::integer(int64_t otherwise) const {
  const std::string_view text = digits();
  int64_t result = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), result);
  return error == std::errc() && end == text.end() ? result : otherwise;
}

}  // namespace tenon::json
