tenon_library(runtime_shape
  SOURCES
    adapt.cc alternatives.cc ambiguity.cc constraints.cc contents.cc integers.cc
    limits.cc loose.cc plan.cc
    planner.cc restore.cc rules.cc shape.cc terms.cc typed.cc write_plan.cc
  DEPS proto_schema runtime_json runtime_protobuf runtime_schema)
