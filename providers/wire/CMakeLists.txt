tenon_library(providers_wire
  SOURCES content.cc decoder.cc failure.cc history.cc options.cc reply_builder.cc sse.cc
          text_joiner.cc
  DEPS providers_http runtime_contracts runtime_json)
