tenon_library(daemon_state
  SOURCES cancel.cc journal.cc keeper.cc memory.cc watch.cc
  DEPS providers_io runtime_run proto_stored)
