tenon_library(providers_anthropic
  SOURCES decoder.cc encoder.cc
  DEPS providers_wire)
