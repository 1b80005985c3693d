pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)

tenon_library(daemon_guardrails
  SOURCES guardrail.cc
  DEPS daemon_rpc providers_io runtime_run proto_guardrail_service PkgConfig::RE2)
