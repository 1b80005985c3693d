tenon_library(runtime_contracts
  SOURCES model.cc
  DEPS runtime_base proto_message proto_model)
