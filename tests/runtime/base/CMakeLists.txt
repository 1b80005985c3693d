tenon_test(base_test SOURCES text_test.cc DEPS runtime_base)
