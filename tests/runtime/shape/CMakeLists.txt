# Adapts schemas for test_real_world.py.
tenon_program(shape_round_trip SOURCES round_trip.cc to_wire.cc DEPS runtime_shape)

tenon_test(shape_test
  SOURCES notation_test.cc protobuf_test.cc read_test.cc wire_schema_test.cc
  DEPS runtime_shape)
