tenon_library(runtime_base
  SOURCES text.cc time.cc
  DEPS protobuf::libprotobuf)
