tenon_library(providers_http
  SOURCES client.cc easy.cc fetch.cc lanes.cc poller.cc pool.cc socket.cc url.cc
  DEPS providers_env providers_io CURL::libcurl)
