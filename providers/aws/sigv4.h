#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "providers/aws/credentials.h"
#include "providers/http/client.h"

namespace tenon::aws {

// Percent-encodes all but RFC 3986's unreserved characters, as a model id in a path must be.
std::string UriEncode(std::string_view text);

struct Scope {
  std::string_view region;
  std::string_view service;  // "bedrock" for the Bedrock runtime
};

// Adds the headers of Signature Version 4, which covers the URL, the body and every header, so
// sign last. The URL must already be encoded as it will be sent. Not for S3, whose rules differ.
absl::Status Sign(http::Request& request, const Credentials& credentials, Scope scope,
                  absl::Time now);

}  // namespace tenon::aws
