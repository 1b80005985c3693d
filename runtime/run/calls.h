#pragma once

#include <string>

#include "runtime/run/plan.h"
#include "tenon/v1/state.pb.h"

namespace tenon {

// Gives a call as a model wrote it its id and the tool's real name. No arguments become `{}`.
void NameCall(const Toolbox& toolbox, std::string id, v1::ToolCall& call);

// Checks a named call. It comes back queued, waiting for a person, or done with an error for the
// model. Arguments that no provider would take back are rewritten in `call` for the history.
v1::OpenCall OpenCallFor(const Plan& plan, const Setup& setup, v1::ToolCall& call);

// Finishes a call with a result, or with an error for the model.
void Settle(v1::OpenCall& open, v1::ToolResult result);
void Settle(v1::OpenCall& open, std::string error);

// What the model gets for a tool's result: the result, cut if the tool allows that, or an error
// when it is too large, not JSON or not of the promised shape.
v1::ToolResult CheckResult(const ToolDefinition& tool, v1::ToolResult result);

}  // namespace tenon
