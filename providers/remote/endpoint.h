#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "providers/aws/credentials.h"
#include "providers/http/client.h"
#include "providers/wire/protocol.h"

namespace tenon::remote {

// Where a provider is, and how to be let in.
struct Endpoint {
  const wire::Protocol* protocol = nullptr;
  // With no slash at the end, and with its query apart.
  std::string base_url;
  std::string query;
  // The key's among them.
  http::Headers headers;
  std::string ca_file;
  // What no message or log may show.
  std::vector<std::string> secrets;
  // An error if the way there is in plain text.
  absl::Status fit_for_secrets;
  bool log_requests = false;
  // Why no request can be made, such as a missing key; empty if one can.
  std::string unusable;

  struct Signing {
    aws::CredentialCache credentials;
    std::string region;
    // Whether to send the request unsigned when no credentials are set up.
    bool optional = false;
  };
  std::optional<Signing> signing;
};

// The whole request, but for its signature.
absl::StatusOr<http::Request> MakeRequest(const Endpoint& endpoint, const wire::Target& target,
                                          const ModelRequest& request);

// Replaces a header, or adds to it if it is a list of beta features.
void SetHeader(std::string_view name, std::string_view value, http::Headers& headers);

// Adds the value of a configured header or query parameter to `secrets`, if it may be one.
void NoteSecret(std::string_view name, std::string_view value, std::vector<std::string>& secrets);

// The request as text. Only the values of the protocols' own headers are shown.
std::string DescribeRequest(const http::Request& request, std::span<const std::string> secrets);

}  // namespace tenon::remote
