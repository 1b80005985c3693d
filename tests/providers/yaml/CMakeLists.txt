tenon_test(yaml_test SOURCES yaml_test.cc DEPS providers_yaml)
