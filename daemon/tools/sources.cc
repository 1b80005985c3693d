#include "daemon/tools/sources.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "daemon/tools/transports.h"
#include "runtime/base/status.h"

namespace tenon {
namespace {

struct Transport {
  const char* title;
  // The keys of an entry that it reads, beside kCommonKeys.
  const char* keys;
  decltype(&tools::MakeExecSource) make;
};

constexpr const char* kCommonKeys =
    "name result_schema timeout approval idempotent max_result_bytes oversize";

constexpr Transport kExec = {"an `exec` tool", "exec description input_schema env pass_env",
                             tools::MakeExecSource};
constexpr Transport kToolService = {
    "a `grpc` source without `methods`",
    "grpc allow overrides tls forward_metadata connect_timeout headers token_env refresh_interval",
    tools::MakeToolServiceSource};
constexpr Transport kGrpcMethods = {
    "a `grpc` source with `methods`",
    "grpc methods types overrides tls forward_metadata connect_timeout headers token_env "
    "refresh_interval",
    tools::MakeGrpcMethodSource};
constexpr Transport kMcpCommand = {
    "an MCP `command`", "mcp allow overrides connect_timeout env pass_env", tools::MakeMcpSource};
constexpr Transport kMcpUrl = {
    "an MCP `url`", "mcp allow overrides tls forward_metadata connect_timeout headers token_env",
    tools::MakeMcpSource};

absl::StatusOr<Transport> TransportOf(const v1::ToolSource& config) {
  if (config.has_exec()) return kExec;
  if (config.has_grpc()) return config.methods().empty() ? kToolService : kGrpcMethods;
  if (config.mcp().has_command()) return kMcpCommand;
  if (config.mcp().has_url()) return kMcpUrl;
  if (config.has_mcp()) return InvalidArgument("`mcp` needs a `command` or a `url`");
  return InvalidArgument("a tool source needs one of `grpc`, `exec` and `mcp`");
}

// A key that would be ignored is a mistake, and may be one that matters, such as `allow` or `tls`.
absl::Status CheckKeys(const v1::ToolSource& config, const Transport& transport) {
  const std::vector<std::string> keys =
      absl::StrSplit(absl::StrCat(kCommonKeys, " ", transport.keys), ' ');
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  config.GetReflection()->ListFields(config, &fields);
  for (const auto* field : fields) {
    if (std::ranges::find(keys, field->name()) == keys.end()) {
      return InvalidArgument("`", field->name(), "` does not apply to ", transport.title);
    }
  }
  return absl::OkStatus();
}

// Finds a bad result schema now, rather than when the server first answers.
absl::Status CheckSettings(const v1::ToolSource& config) {
  ToolDefinition any{.name = config.name().empty() ? "*" : config.name()};
  TENON_RETURN_IF_ERROR(ApplySettings(config, any));
  for (const auto& entry : config.overrides()) {
    any.name = entry.first;
    TENON_RETURN_IF_ERROR(ApplySettings(config, any));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckAgentEntry(const v1::ToolSource& config) {
  return CheckKeys(config, {"an `agent` tool", "agent description input_schema", nullptr});
}

absl::StatusOr<std::shared_ptr<ToolSource>> MakeToolSource(const v1::ToolSource& config,
                                                           const std::filesystem::path& base) {
  TENON_ASSIGN_OR_RETURN(const Transport transport, TransportOf(config));
  TENON_RETURN_IF_ERROR(CheckKeys(config, transport));
  TENON_RETURN_IF_ERROR(CheckSettings(config));
  return transport.make(config, base);
}

}  // namespace tenon
