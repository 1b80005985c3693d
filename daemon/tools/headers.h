#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "daemon/rpc/channel.h"
#include "runtime/contracts/tool.h"
#include "tenon/v1/tool.pb.h"

namespace tenon::tools {

// Which gRPC metadata or HTTP headers go to a source's server. Keys are in lower case.
class HeaderPolicy {
 public:
  // Reads `headers`, `token_env` and `forward_metadata`.
  static absl::StatusOr<HeaderPolicy> From(const v1::ToolSource& config);

  // What every request carries.
  const rpc::Headers& fixed() const { return fixed_; }

  // What a call carries too: the caller's trace context and chosen metadata, and `idempotency-key`.
  rpc::Headers For(const ToolInvocation& call) const;

 private:
  rpc::Headers fixed_;
  std::vector<std::string> forwarded_;
};

}  // namespace tenon::tools
