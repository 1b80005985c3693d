tenon_library(providers_yaml
  SOURCES file.cc node.cc parse.cc
  DEPS runtime_json PkgConfig::YAML)
