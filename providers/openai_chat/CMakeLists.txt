tenon_library(providers_openai_chat
  SOURCES decoder.cc encoder.cc reasoning_details.cc
  DEPS providers_wire)
