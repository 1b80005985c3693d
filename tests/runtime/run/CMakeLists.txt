tenon_test(run_test SOURCES run_test.cc simulation_test.cc world.cc DEPS runtime_run)
