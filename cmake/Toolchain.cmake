# Language level, warnings, and the tools that make rebuilds quick.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# g++ 12 reports false -Wrestrict findings inside std::string at -O2.
set(TENON_WARNINGS -Wall -Wextra -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

# Any report ends the program. `fuzzer` is `address` with libFuzzer's coverage, and needs clang.
set(TENON_SANITIZE "$ENV{TENON_SANITIZE}" CACHE STRING "address (with undefined), thread or fuzzer")
if(TENON_SANITIZE)
  set(sanitizers_address address,undefined)
  set(sanitizers_fuzzer address,undefined,fuzzer-no-link)
  set(sanitizers_thread thread)
  if(NOT DEFINED sanitizers_${TENON_SANITIZE})
    message(FATAL_ERROR "TENON_SANITIZE must be address, thread or fuzzer")
  endif()
  add_compile_options(-fsanitize=${sanitizers_${TENON_SANITIZE}} -fno-sanitize-recover=all
    -fno-omit-frame-pointer -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${sanitizers_${TENON_SANITIZE}})
endif()

find_program(CCACHE ccache)
if(CCACHE)
  # With a base directory, checkouts in different places share cache entries.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
add_link_options(LINKER:--as-needed)
