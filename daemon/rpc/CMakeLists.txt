tenon_library(daemon_rpc
  SOURCES channel.cc heartbeat.cc
  DEPS providers_env providers_io providers_yaml proto_tool absl::synchronization gRPC::grpc++)
