tenon_library(providers_scripted
  SOURCES player.cc script.cc
  DEPS providers_limiter providers_wire providers_yaml)
