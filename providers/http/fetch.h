#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "providers/http/client.h"
#include "runtime/base/time.h"

namespace tenon::http {

struct Response {
  int status = 0;
  Headers headers;
  std::string body;
};

struct FetchLimits {
  Duration timeout = std::chrono::seconds(30);
  size_t max_body_bytes = size_t{1} << 20;
};

// Sends a request and collects the whole response, whatever its HTTP status. Fails as Send does,
// or with DeadlineExceeded or ResourceExhausted at a limit.
Pending Fetch(Loop& loop, Request request, FetchLimits limits,
              Callback<absl::StatusOr<Response>> done);

}  // namespace tenon::http
