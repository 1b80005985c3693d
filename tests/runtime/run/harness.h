#pragma once

// Builds plans, replies and states for stepping through a Run without an event loop.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "runtime/run/run.h"

namespace tenon::test {

// A model that is only described: the test plays its part.
class PaperModel : public Model {
 public:
  explicit PaperModel(std::string name, Abilities abilities = {})
      : name_(std::move(name)), abilities_(abilities) {}
  const std::string& provider() const override { return name_; }
  const std::string& name() const override { return name_; }
  const Abilities& abilities() const override { return abilities_; }
  Pending Call(Loop&, const ModelRequest&, ModelListener&) const override { return nullptr; }

 private:
  const std::string name_;
  const Abilities abilities_;
};

inline std::shared_ptr<const Shape> ShapeOf(std::string_view json) {
  return Shape::FromJson(json).value();
}

// The answers' schema. `note` is optional, so that OpenAI's dialect differs from it.
inline constexpr char kCountSchema[] =
    R"({"type":"object","properties":{"count":{"type":"integer"},"note":{"type":"string"}},)"
    R"("required":["count"],"additionalProperties":false})";

inline ToolDefinition ToolNamed(std::string name) {
  return {.name = std::move(name), .input = ShapeOf(kCountSchema)};
}

inline std::shared_ptr<const Plan> PlanOf(AgentSpec agent, ToolList tools, bool has_schema) {
  if (agent.models.empty()) agent.models.push_back({std::make_shared<PaperModel>("first")});
  return Plan::Make(std::make_shared<const AgentSpec>(std::move(agent)),
                    {{"tools", std::make_shared<const ToolList>(std::move(tools))}},
                    has_schema ? ShapeOf(kCountSchema) : nullptr)
      .value();
}

inline v1::RunState NewState(std::string prompt = "How many?") {
  v1::RunState state;
  state.mutable_progress()->set_run_id("run_1");
  *state.mutable_progress()->add_inbox() = TextMessage(v1::ROLE_USER, std::move(prompt));
  return state;
}

// `calls` are names and arguments.
inline ModelReply ReplyOf(const std::string& text,
                          const std::vector<std::pair<std::string, std::string>>& calls = {}) {
  ModelReply reply;
  if (!text.empty()) reply.message.add_parts()->set_text(text);
  for (const auto& [name, arguments] : calls) {
    v1::ToolCall& call = *reply.message.add_parts()->mutable_tool_call();
    call.set_name(name);
    call.set_arguments_json(arguments);
  }
  reply.usage.set_input_tokens(10);
  return reply;
}

inline fact::ToolFinished ResultOf(std::string call_id, std::string json) {
  fact::ToolFinished finished{std::move(call_id)};
  finished.result.set_result_json(std::move(json));
  return finished;
}

}  // namespace tenon::test
