#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tenon::http {

// A URL's parts as libcurl will send them, still percent-encoded.
struct Url {
  std::string scheme;
  // The password, or a user's name that has none and so is a token.
  std::string secret;
  std::string host;  // an IPv6 address is in brackets
  std::string port;  // empty for the scheme's default
  // Everything before the path.
  std::string origin;
  std::string path;
  std::string query;

  std::string address() const { return port.empty() ? host : host + ":" + port; }
  bool may_hold_secret() const { return !secret.empty() || !query.empty(); }
};

// For http:// and https:// only. The error names `source`, and does not quote the URL, which may
// hold a password.
absl::StatusOr<Url> ParseUrl(const std::string& text, std::string_view source = "the address");

// InvalidArgument if a secret that is sent there could be read on its way.
absl::Status CheckFitForSecrets(const Url& url);

}  // namespace tenon::http
