#pragma once

#include <array>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/contracts/tool.h"
#include "tenon/v1/tool.pb.h"

namespace tenon::tools {

// W3C trace context, which every call passes on.
inline constexpr std::array kTraceKeys = {"traceparent", "tracestate"};

// The most that is read of one result, whatever its tool then does with one that is too large.
size_t ReadLimit(size_t max_result_bytes);

// How long a run waits for the source's server.
Duration ConnectTimeout(const v1::ToolSource& config);

// What errors call the source's server. It holds no secret.
std::string ServerName(const v1::ToolSource& config);

// Fails if `allow` or `overrides` names a tool that is not among `names`: a misspelt name must not
// leave a tool without its approval.
absl::Status CheckNamedTools(const v1::ToolSource& config, std::vector<std::string_view> names);

// The allowed ones of a server's tools, with the source's settings.
absl::StatusOr<ToolList> DefineTools(const v1::ToolSource& config,
                                     const google::protobuf::RepeatedPtrField<v1::Tool>& offered);

// The run's context as a JSON object.
std::string ContextJson(const ToolInvocation& call);

v1::ToolResult ErrorResult(std::string error);

// Text from a program as a result: itself if it is JSON, and otherwise a string.
std::string TextAsJson(std::string_view text);

}  // namespace tenon::tools
