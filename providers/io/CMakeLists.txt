tenon_library(providers_io
  SOURCES loop.cc
  DEPS runtime_base Boost::headers Threads::Threads)
