tenon_library(daemon_telemetry
  SOURCES endpoint.cc exporter.cc log.cc metrics.cc probe.cc recorder.cc span.cc trace_context.cc
          trace_settings.cc
  DEPS proto_config proto_event providers_http providers_io runtime_contracts runtime_json
       absl::random_random PkgConfig::PROMETHEUS)
target_compile_definitions(daemon_telemetry PRIVATE TENON_VERSION="${PROJECT_VERSION}")
