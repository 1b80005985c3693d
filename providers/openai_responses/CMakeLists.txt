tenon_library(providers_openai_responses
  SOURCES decoder.cc encoder.cc
  DEPS providers_wire)
