#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace tenon::http {

// A URL's parts as libcurl will send them, still percent-encoded.
struct Url {
  std::string scheme;
  std::string host;  // an IPv6 address is in brackets
  std::string port;  // empty for the scheme's default
  std::string path;
  std::string query;
};

// The error does not quote the URL, which may hold a password.
absl::StatusOr<Url> ParseUrl(const std::string& text);

}  // namespace tenon::http
