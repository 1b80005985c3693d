tenon_test(cpus_test SOURCES cpus_test.cc DEPS daemon_engine)
