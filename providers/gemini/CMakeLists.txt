tenon_library(providers_gemini
  SOURCES decoder.cc encoder.cc
  DEPS providers_wire)
