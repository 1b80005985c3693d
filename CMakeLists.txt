cmake_minimum_required(VERSION 3.25)
project(tenon VERSION 0.1.0 LANGUAGES C CXX)

option(TENON_TESTS "Build the tests and benchmarks" ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/StaticLinking.cmake)
include(cmake/Targets.cmake)

add_subdirectory(proto)
tenon_add_modules(runtime providers daemon)
include(cmake/Packaging.cmake)
if(TENON_TESTS)
  find_package(GTest CONFIG REQUIRED)
  enable_testing()
  tenon_add_modules(tests)
endif()
