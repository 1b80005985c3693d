#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace tenon::telemetry {

// Serves /metrics, /livez and /readyz over plain HTTP, from a thread of its own, until it is
// destroyed.
class Endpoint {
 public:
  // Both are called on that thread.
  struct Pages {
    std::function<std::string()> metrics;
    std::function<bool()> ready;
  };

  // An IPv6 `host` has its brackets. Port 0 asks for a free one.
  static absl::StatusOr<std::unique_ptr<Endpoint>> Start(const std::string& host, int port,
                                                         Pages pages);
  virtual ~Endpoint() = default;

  virtual int port() const = 0;
};

}  // namespace tenon::telemetry
