tenon_test(system_test SOURCES cpus_test.cc system_test.cc DEPS daemon_system)
