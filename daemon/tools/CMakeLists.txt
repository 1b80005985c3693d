tenon_library(daemon_tools
  SOURCES
    bindings.cc catalog.cc definition.cc exec_source.cc grpc_method_source.cc grpc_server.cc
    headers.cc process.cc program.cc reflection.cc sources.cc tool_service_source.cc
    mcp/client.cc mcp/http_link.cc mcp/messages.cc mcp/session.cc mcp/source.cc mcp/stdio_link.cc
    mcp/tenants.cc
  DEPS
    daemon_rpc daemon_system providers_http providers_io providers_wire providers_yaml
    runtime_contracts runtime_json runtime_protobuf runtime_shape proto_tool_service)
target_compile_definitions(daemon_tools PRIVATE TENON_VERSION="${PROJECT_VERSION}")
