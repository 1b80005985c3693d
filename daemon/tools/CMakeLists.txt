tenon_library(daemon_tools
  SOURCES
    catalog.cc definition.cc exec_source.cc grpc_server.cc headers.cc process.cc program.cc
    sources.cc tool_service_source.cc
  DEPS daemon_rpc providers_io runtime_contracts runtime_json runtime_shape proto_tool_service)
