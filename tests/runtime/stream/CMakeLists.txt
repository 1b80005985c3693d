tenon_test(stream_test
  SOURCES agreement_test.cc answer_text_test.cc answer_watcher_test.cc DEPS runtime_stream)
