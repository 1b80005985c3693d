tenon_library(daemon_system
  SOURCES capture.cc cpus.cc descriptors.cc words.cc
  DEPS proto_tool providers_yaml)
