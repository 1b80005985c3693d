tenon_library(tests_database SOURCES test_database.cc DEPS daemon_store)
tenon_test(store_test SOURCES conformance_test.cc faults_test.cc DEPS tests_database)
