tenon_test(system_test SOURCES system_test.cc DEPS daemon_system)
