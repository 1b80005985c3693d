#include "runtime/run/interaction.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "runtime/base/status.h"
#include "runtime/json/document.h"
#include "runtime/shape/shape.h"

namespace tenon {
namespace {

v1::Question QuestionOf(const v1::ToolCall& call) {
  v1::Question question;
  json::Document arguments;
  arguments.Parse(call.arguments_json()).IgnoreError();  // Validated when the call was opened.
  question.set_call_id(call.id());
  question.set_text(std::string(arguments.root()["question"].string()));
  for (const json::Value choice : arguments.root()["choices"].items()) {
    question.add_choices(std::string(choice.string()));
  }
  return question;
}

bool Suits(const v1::Decision& decision, const v1::OpenCall& open) {
  if (open.state() == v1::CALL_STATE_NEEDS_ANSWER) {
    return decision.has_answer_json() || (decision.has_deny() && !decision.call_id().empty());
  }
  return open.state() == v1::CALL_STATE_NEEDS_APPROVAL && !decision.has_answer_json();
}

absl::Status CheckAnswer(const v1::Question& question, const std::string& answer_json) {
  json::Document answer;
  if (const absl::Status parsed = answer.Parse(answer_json); !parsed.ok()) {
    return Within("answer_json", parsed);
  }
  const auto& choices = question.choices();
  if (choices.empty() || (answer.root().is_string() &&
                          std::ranges::find(choices, answer.root().string()) != choices.end())) {
    return absl::OkStatus();
  }
  return InvalidArgument("the answer must be one of these strings: ", absl::StrJoin(choices, ", "));
}

}  // namespace

ToolGroup QuestionTools() {
  static const auto* const kTools = new auto(std::make_shared<const ToolList>(ToolList{{
      .name = "ask_user",
      .description = "Asks the user a question, and waits for the answer. Use it only for what "
                     "you cannot find out yourself.",
      .input = Shape::FromJson(R"({"type":"object","properties":{"question":{"type":"string"},
          "choices":{"type":"array","items":{"type":"string"},
                     "description":"The only answers allowed. Leave out for a free answer."}},
          "required":["question"],"additionalProperties":false})")
                   .value(),
  }}));
  return {.name = "tenon", .tools = *kTools, .questions = true};
}

v1::Interaction InteractionOf(const v1::Progress& progress) {
  v1::Interaction interaction;
  interaction.set_id(absl::StrCat(progress.run_id(), ".", progress.pauses()));
  *interaction.mutable_usage() = progress.usage();
  for (const v1::OpenCall& open : progress.calls()) {
    if (open.state() == v1::CALL_STATE_NEEDS_APPROVAL) *interaction.add_approvals() = open.call();
    if (open.state() == v1::CALL_STATE_NEEDS_ANSWER) {
      *interaction.add_questions() = QuestionOf(open.call());
    }
  }
  return interaction;
}

const v1::Decision* DecisionFor(const v1::OpenCall& open, const Decisions& decisions) {
  const v1::Decision* general = nullptr;
  for (const v1::Decision& decision : decisions) {
    if (!Suits(decision, open)) continue;
    if (decision.call_id() == open.call().id()) return &decision;
    if (decision.call_id().empty() && general == nullptr) general = &decision;
  }
  return general;
}

absl::Status CheckDecisions(const v1::Progress& progress, const Toolbox& toolbox,
                            const Decisions& decisions) {
  if (decisions.empty()) return InvalidArgument("resuming needs at least one decision");
  absl::flat_hash_map<const v1::Decision*, int> settled;
  for (const v1::OpenCall& open : progress.calls()) {
    const v1::Decision* decision = DecisionFor(open, decisions);
    if (decision == nullptr) continue;
    ++settled[decision];
    if (decision->has_answer_json()) {
      TENON_RETURN_IF_ERROR(CheckAnswer(QuestionOf(open.call()), decision->answer_json()));
    } else if (decision->approve()) {
      const Toolbox::Tool* tool = toolbox.Find(open.call().name());
      if (tool == nullptr || tool->fingerprint != open.tool_fingerprint()) {
        return absl::FailedPreconditionError(
            absl::StrCat("the tool \"", open.call().name(), "\" has ", tool ? "changed" : "gone",
                         " since the run paused; restore its definition, or deny the call"));
      }
    } else if (!decision->has_deny()) {
      return InvalidArgument("a decision needs `approve: true`, `deny` or `answer_json`");
    }
  }
  for (int i = 0; i < decisions.size(); ++i) {
    if (!settled.contains(&decisions[i])) {
      return InvalidArgument("decision ", i + 1, " settles nothing that the run waits for");
    }
  }
  return absl::OkStatus();
}

}  // namespace tenon
