tenon_library(daemon_rpc
  SOURCES channel.cc
  DEPS providers_io providers_yaml proto_tool gRPC::grpc++)
