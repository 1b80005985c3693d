# How a folder declares its library or its tests, and what each layer may use.

# Adds every folder below the given ones that has a CMakeLists.txt.
function(tenon_add_modules)
  foreach(layer IN LISTS ARGN)
    file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${layer}/CMakeLists.txt)
    foreach(list IN LISTS lists)
      cmake_path(GET list PARENT_PATH folder)
      add_subdirectory(${folder})
    endforeach()
  endforeach()
endfunction()

# Stops the build when runtime/ or providers/ links something from above it.
function(tenon_check_layer target)
  set(above "^daemon_|^gRPC::|^proto_.*_service$")
  if(target MATCHES "^runtime_")
    string(APPEND above "|^providers_|^Boost::|^CURL::|^Threads::")
  elseif(NOT target MATCHES "^providers_")
    return()
  endif()
  list(FILTER ARGN INCLUDE REGEX ${above})
  if(ARGN)
    message(FATAL_ERROR "${target} may not use ${ARGN}: see docs/architecture.md")
  endif()
endfunction()

function(tenon_configure target)
  tenon_check_layer(${target} ${ARGN})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE ${TENON_WARNINGS})
  target_link_libraries(${target} PUBLIC tenon_abseil ${ARGN})
endfunction()

# tenon_library(<layer>_<name> SOURCES ... DEPS ...)
function(tenon_library target)
  cmake_parse_arguments(ARG "" "" "SOURCES;DEPS" ${ARGN})
  add_library(${target} STATIC ${ARG_SOURCES})
  tenon_configure(${target} ${ARG_DEPS})
endfunction()

# tenon_program(<name> SOURCES ... DEPS ...) builds build/bin/<name>.
function(tenon_program target)
  cmake_parse_arguments(ARG "" "" "SOURCES;DEPS" ${ARGN})
  add_executable(${target} ${ARG_SOURCES})
  tenon_configure(${target} ${ARG_DEPS})
endfunction()

# tenon_test(<name>_test SOURCES ... DEPS ...) is a GoogleTest program that ctest runs
# from the project's root.
function(tenon_test target)
  tenon_program(${target} ${ARGN})
  # Optimizing GoogleTest's macros takes longer than the tests run.
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE GTest::gmock GTest::gtest_main)
  add_test(NAME ${target} COMMAND ${target} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()
