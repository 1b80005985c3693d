tenon_library(daemon_server
  SOURCES address.cc agent_service.cc collection_service.cc completion_service.cc conversation_service.cc front_desk.cc
          records.cc run_calls.cc schema_service.cc server.cc status.cc
  DEPS daemon_engine proto_agent_service proto_completion_service proto_conversation_service
       proto_collection_service proto_schema_service gRPC::grpc++_reflection)
