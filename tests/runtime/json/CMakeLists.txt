tenon_test(json_test SOURCES document_test.cc number_test.cc series_test.cc DEPS runtime_json)
