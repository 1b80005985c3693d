tenon_library(runtime_stream
  SOURCES answer_text.cc answer_watcher.cc guide.cc judge.cc push_parser.cc
  DEPS runtime_shape)
