tenon_library(runtime_protobuf
  SOURCES footprint.cc json_schema.cc message_type.cc read_json.cc type_pool.cc
  DEPS runtime_base runtime_json runtime_schema protobuf::libprotobuf)
