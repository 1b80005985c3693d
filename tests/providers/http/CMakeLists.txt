tenon_library(tests_raw_server
  SOURCES raw_server.cc
  DEPS Threads::Threads)

tenon_test(http_test
  SOURCES client_test.cc poller_test.cc
  DEPS providers_http tests_raw_server)
