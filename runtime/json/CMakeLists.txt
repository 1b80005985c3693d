tenon_library(runtime_json
  SOURCES arena.cc document.cc equal.cc number.cc pointer.cc series.cc value.cc writer.cc
  DEPS runtime_base absl::hash)
target_include_directories(runtime_json SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
