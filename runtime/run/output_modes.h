#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "runtime/contracts/model.h"
#include "runtime/run/agent_spec.h"
#include "runtime/run/toolbox.h"
#include "runtime/shape/shape.h"

namespace tenon {

// One way to put an agent's instructions, tools and schema to one model. It borrows from the
// toolbox and the shape that it was made from.
struct Setup {
  // Unspecified without a schema.
  v1::OutputMode mode = v1::OUTPUT_MODE_UNSPECIFIED;
  std::string instructions;
  // The form in which the model writes its answer. Null without a schema.
  const WireSchema* answer = nullptr;
  // The toolbox's tools in order and then, in `tool` mode, the answer's tool.
  std::vector<ToolSpec> tools;
  // The form in which the model writes the arguments of each of the toolbox's tools.
  std::vector<const WireSchema*> arguments;
  // Whether a tool choice may be forced.
  bool may_force = false;
};

// The name of the tool that takes the answer in `tool` mode: one that no real tool has.
std::string AnswerToolName(const Toolbox& toolbox);

// For an agent with tools and a schema: InvalidArgument if its mode would keep the model from
// calling them. Such a model makes up an answer that fits the schema.
absl::Status CheckModeWithTools(const ModelChoice& choice);

// The setups to try with a model, best first. Each asks less of the provider than the one before,
// and the last needs no structured output, strictness or forced choice. `output` may be null.
std::vector<Setup> MakeSetups(std::string_view instructions, const ModelChoice& choice,
                              const Toolbox& toolbox, const Shape* output);

// Sets a request's instructions, tools, tool choice and schema. `answering` means that the model
// must answer now, without calling a real tool.
void Apply(const Setup& setup, const ModelChoice& choice, bool first_turn, bool answering,
           const Toolbox& toolbox, ModelRequest& request);

}  // namespace tenon
