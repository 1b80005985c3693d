tenon_test(aws_test
  SOURCES credentials_test.cc event_stream_test.cc
  DEPS providers_aws tests_raw_server)
