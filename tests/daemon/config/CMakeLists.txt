tenon_test(config_test SOURCES config_test.cc DEPS daemon_config)
