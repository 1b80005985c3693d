tenon_test(schema_test SOURCES compile_test.cc corpus_test.cc validate_test.cc DEPS runtime_schema)
