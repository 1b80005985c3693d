tenon_library(providers_aws
  SOURCES credentials.cc event_stream.cc profile.cc sigv4.cc sources.cc
  DEPS providers_http runtime_json OpenSSL::Crypto ZLIB::ZLIB)
