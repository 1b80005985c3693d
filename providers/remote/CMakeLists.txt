tenon_library(providers_remote
  SOURCES endpoint.cc exchange.cc
  DEPS providers_aws providers_limiter providers_wire)
