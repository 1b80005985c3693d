#include "runtime/run/plan.h"

#include "runtime/base/status.h"

namespace tenon {
namespace {

absl::Status CheckTools(const ModelChoice& choice, const Toolbox& toolbox) {
  if (!toolbox.tools().empty() && !choice.model->abilities().tools) {
    return InvalidArgument("the model ", choice.model->name(),
                           " cannot call tools; if it can, say so under the provider's `models`");
  }
  const std::string& wanted = choice.settings.tool_choice();
  if (wanted.empty() || wanted == "auto" || wanted == "none") return absl::OkStatus();
  if (wanted == "required" ? toolbox.tools().empty() : toolbox.Find(wanted) == nullptr) {
    return InvalidArgument("tool_choice is \"", wanted, "\", but the agent has no such tool");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Plan>> Plan::Make(std::shared_ptr<const AgentSpec> agent,
                                                       std::vector<ToolGroup> tools,
                                                       std::shared_ptr<const Shape> output) {
  auto plan = std::make_shared<Plan>();
  TENON_ASSIGN_OR_RETURN(plan->toolbox_, Toolbox::Merge(std::move(tools)));
  for (const ModelChoice& choice : agent->models) {
    TENON_RETURN_IF_ERROR(CheckTools(choice, plan->toolbox_));
    if (output && !plan->toolbox_.tools().empty())
      TENON_RETURN_IF_ERROR(CheckModeWithTools(choice));
  }
  if (output) plan->answer_tool_ = AnswerToolName(plan->toolbox_);
  plan->guards_output_ = agent->Enforces(v1::GUARDRAIL_STAGE_OUTPUT);
  plan->ladders_ = std::make_unique<Ladder[]>(agent->models.size());
  plan->agent_ = std::move(agent);
  plan->output_ = std::move(output);
  return plan;
}

const Setup& Plan::SetupFor(size_t model) const {
  Ladder& ladder = ladders_[model];
  std::call_once(ladder.made, [&] {
    ladder.setups = MakeSetups(agent_->instructions, agent_->models[model], toolbox_, output());
  });
  return ladder.setups[ladder.current];
}

bool Plan::Reject(size_t model, const Setup& setup) const {
  Ladder& ladder = ladders_[model];
  size_t rejected = &setup - ladder.setups.data();
  if (rejected + 1 == ladder.setups.size()) return false;
  // If this fails, another run has stepped down already.
  ladder.current.compare_exchange_strong(rejected, rejected + 1);
  return true;
}

}  // namespace tenon
