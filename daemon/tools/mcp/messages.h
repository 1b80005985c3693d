#pragma once

#include "daemon/tools/mcp/session.h"
#include "runtime/contracts/tool.h"
#include "runtime/json/value.h"
#include "tenon/v1/tool.pb.h"

// Tenon's tools, calls and results in MCP's terms.
namespace tenon::mcp {

// The entries of `tools/list` that a plain `tools/call` can run.
google::protobuf::RepeatedPtrField<v1::Tool> ReadTools(json::Value tools);

// The run's context goes into `_meta` only `with_context`.
Request CallRequest(const ToolInvocation& call, bool with_context);

// The result of `tools/call`. Text stays a string, unless `json_is_expected` and it parses.
v1::ToolResult ReadResult(json::Value result, bool json_is_expected);

}  // namespace tenon::mcp
