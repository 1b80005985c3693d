tenon_library(providers_env
  SOURCES plain_text.cc variable.cc
  DEPS runtime_base)
