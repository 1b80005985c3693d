#include "daemon/tools/headers.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "daemon/tools/definition.h"
#include "providers/env/variable.h"
#include "runtime/base/status.h"

namespace tenon::tools {
namespace {

constexpr std::string_view kIdempotencyKey = "idempotency-key";

bool IsReserved(std::string_view key) {
  static const std::set<std::string_view> kReserved = {
      "accept", "connection", "content-length",    "content-type",
      "host",   "te",         "transfer-encoding", kIdempotencyKey};
  return kReserved.contains(key) || key.starts_with("mcp-") ||
         (key.starts_with("grpc-") && key != "grpc-trace-bin");
}

}  // namespace

absl::StatusOr<HeaderPolicy> HeaderPolicy::From(const v1::ToolSource& config) {
  HeaderPolicy policy;
  for (const auto& [key, value] : config.headers()) {
    policy.fixed_.emplace_back(absl::AsciiStrToLower(key), value);
  }
  if (!config.token_env().empty()) {
    const std::string token = Variable(config.token_env());
    if (token.empty()) return InvalidArgument("token_env: ", config.token_env(), " is not set");
    policy.fixed_.emplace_back("authorization", absl::StrCat("Bearer ", token));
  }
  std::set<std::string> forwarded(kTraceKeys.begin(), kTraceKeys.end());
  if (config.has_grpc()) forwarded.insert("grpc-trace-bin");
  for (const std::string& key : config.forward_metadata()) {
    forwarded.insert(absl::AsciiStrToLower(key));
  }
  policy.forwarded_.assign(forwarded.begin(), forwarded.end());

  rpc::Headers all = policy.fixed_;
  for (const std::string& key : forwarded) all.emplace_back(key, "");
  TENON_RETURN_IF_ERROR(rpc::CheckMetadata(all));
  std::set<std::string_view> seen;
  for (const auto& [key, value] : all) {
    if (IsReserved(key)) return InvalidArgument("the header \"", key, "\" is set by Tenon");
    if (!seen.insert(key).second) {
      return InvalidArgument("the header \"", key,
                             "\" is set twice by `headers`, `token_env` and `forward_metadata`");
    }
  }
  return policy;
}

rpc::Headers HeaderPolicy::For(const ToolInvocation& call) const {
  rpc::Headers headers;
  headers.emplace_back(kIdempotencyKey, call.idempotency_key);
  for (const std::string& key : forwarded_) {
    const auto [first, last] = call.metadata.equal_range(key);
    headers.insert(headers.end(), first, last);
  }
  return headers;
}

}  // namespace tenon::tools
