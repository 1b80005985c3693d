tenon_library(providers_limiter
  SOURCES limiter.cc
  DEPS providers_io runtime_contracts)
