# The generated messages have no comments, which the config's JSON Schema needs.
file(GLOB protos ${PROJECT_SOURCE_DIR}/proto/tenon/v1/*.proto)
add_custom_command(OUTPUT commented_protos.cc DEPENDS ${protos}
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}/proto --include_imports --include_source_info
          -o commented_protos.pb tenon/v1/config.proto
  COMMAND ${CMAKE_COMMAND} -DINPUT=commented_protos.pb -DOUTPUT=commented_protos.cc
          -DNAMESPACE=tenon::config -DFUNCTION=CommentedProtos -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

tenon_library(daemon_config
  SOURCES config.cc json_schema.cc keys.cc reader.cc reference.cc report.cc scalar.cc schema_reader.cc
          yaml_schema.cc commented_protos.cc
  DEPS daemon_system proto_config providers_yaml runtime_shape)
