# The messages of gRPC's health and reflection services.
find_path(GRPC_PROTO_DIR grpc/health/v1/health.proto PATHS ${CMAKE_SYSTEM_PREFIX_PATH}
  PATH_SUFFIXES share/grpc-proto REQUIRED)
set(out ${PROJECT_BINARY_DIR}/gen)
foreach(stem grpc/health/v1/health grpc/reflection/v1/reflection grpc/reflection/v1alpha/reflection)
  add_custom_command(OUTPUT ${out}/${stem}.pb.cc ${out}/${stem}.pb.h
    COMMAND protobuf::protoc -I ${GRPC_PROTO_DIR} --cpp_out=${out} ${stem}.proto)
  list(APPEND generated ${out}/${stem}.pb.cc)
endforeach()
add_library(proto_grpc STATIC ${generated})
target_include_directories(proto_grpc SYSTEM PUBLIC ${out})
target_link_libraries(proto_grpc PUBLIC protobuf::libprotobuf)

tenon_library(daemon_server
  SOURCES address.cc agent_service.cc certificate.cc collection_service.cc completion_service.cc
          conversation_service.cc front_desk.cc parse_request.cc records.cc reflection.cc
          rotating_tls.cc run_calls.cc schema_service.cc server.cc settings.cc status.cc tokens.cc
  DEPS daemon_engine daemon_rpc daemon_telemetry proto_agent_service proto_collection_service
       proto_completion_service proto_conversation_service proto_grpc proto_schema_service
       runtime_protobuf OpenSSL::SSL)
