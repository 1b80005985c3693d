tenon_program(bench_driver
  SOURCES main.cc
  DEPS proto_agent_service proto_tool_service runtime_json)
