tenon_library(daemon_cli
  SOURCES call.cc check.cc command_line.cc console.cc health.cc index.cc local_run.cc open_config.cc
          progress.cc remote.cc remote_index.cc remote_run.cc run.cc run_printer.cc schema.cc serve.cc signals.cc
  DEPS CLI11::CLI11 daemon_config daemon_engine daemon_server proto_agent_service providers_registry)
set_source_files_properties(command_line.cc PROPERTIES
  COMPILE_DEFINITIONS TENON_VERSION="${PROJECT_VERSION}")
