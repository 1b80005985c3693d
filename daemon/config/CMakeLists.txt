tenon_library(daemon_config
  SOURCES config.cc keys.cc reader.cc reference.cc report.cc scalar.cc schema_reader.cc yaml_schema.cc
  DEPS daemon_system proto_config providers_yaml runtime_shape)
