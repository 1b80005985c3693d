tenon_library(daemon_catalog
  SOURCES agent.cc build_agent.cc catalog.cc lookup.cc resources.cc
  DEPS daemon_guardrails daemon_retrieval daemon_tools providers_registry runtime_run proto_config)
