// Guardrails: each one of a stage sees a text in turn, as the ones before have left it.

#include "runtime/run/run.h"

namespace tenon {
namespace {

const char* NameOf(Verdict::Action action) {
  if (action == Verdict::Action::kRewrite) return "rewrite";
  return action == Verdict::Action::kRepair ? "repair" : "block";
}

}  // namespace

const std::string& Run::GuardedText() const {
  if (phase_ == Phase::kGuardOutput) return answer_->reading.json;
  if (phase_ == Phase::kGuardSteering) return steering_.front();
  return progress_.inbox(cursor_.message).parts(cursor_.part).text();
}

bool Run::AskNextGuard(v1::GuardrailStage stage) {
  for (; cursor_.guard < agent().guards.size(); ++cursor_.guard) {
    if (agent().guards[cursor_.guard].stage != stage) continue;
    step_.actions.push_back({.kind = Action::Kind::kAskGuard, .guard = cursor_.guard});
    return true;
  }
  return false;
}

void Run::GuardOutput() {
  phase_ = Phase::kGuardOutput;
  if (!AskNextGuard(v1::GUARDRAIL_STAGE_OUTPUT)) Deliver();
}

void Run::On(Verdict verdict) {
  const bool output = phase_ == Phase::kGuardOutput;
  if (!output && phase_ != Phase::kGuardInput && phase_ != Phase::kGuardSteering) return;
  const Guard& guard = agent().guards[cursor_.guard];
  if (verdict.action == Verdict::Action::kRepair && !output)
    verdict.action = Verdict::Action::kBlock;

  if (verdict.action != Verdict::Action::kAllow) {
    v1::GuardrailTriggered& event = *Emit().mutable_guardrail();
    event.set_guardrail(guard.name);
    event.set_stage(guard.stage);
    event.set_action(NameOf(verdict.action));
    event.set_enforced(guard.enforce);
    event.set_reason(verdict.reason);
  }
  switch (guard.enforce ? verdict.action : Verdict::Action::kAllow) {
    case Verdict::Action::kBlock:
      return Block(guard, std::move(verdict.reason));
    case Verdict::Action::kRepair:
      return Reject(std::exchange(answer_, std::nullopt)->reply,
                    RejectWhole(v1::OUTPUT_PHASE_GUARDRAIL, "guardrail", verdict.reason));
    case Verdict::Action::kRewrite:
      Rewrite(guard, std::move(verdict.text));
      break;
    case Verdict::Action::kAllow:
      break;
  }
  if (done()) return;
  ++cursor_.guard;
  if (output) return GuardOutput();
  phase_ == Phase::kGuardInput ? GuardInput() : AfterSteeringVerdict();
}

void Run::Rewrite(const Guard& guard, std::string text) {
  if (phase_ != Phase::kGuardOutput) {
    if (text.empty()) return Block(guard, "the rewritten input is empty");
    if (phase_ == Phase::kGuardSteering) {
      steering_.front() = std::move(text);
    } else {
      progress_.mutable_inbox(cursor_.message)
          ->mutable_parts(cursor_.part)
          ->set_text(std::move(text));
    }
    return;
  }
  if (plan_->output() == nullptr) {
    answer_->reading.json = std::move(text);
  } else {
    AnswerOrRejection result = ReadAnswer(text, plan_->output()->For(Dialect::kPlain));
    Reading* reading = std::get_if<Reading>(&result);
    if (reading == nullptr) return Block(guard, "the rewritten answer does not fit the schema");
    answer_->reading = std::move(*reading);
  }
  // A later guardrail's repair, and the history, must show the answer as it now stands.
  answer_->reply = TextMessage(v1::ROLE_ASSISTANT, answer_->reading.json);
}

void Run::Block(const Guard& guard, std::string reason) {
  if (!progress_.calls().empty()) AbandonCalls();
  progress_.clear_inbox();
  v1::Blocked& blocked = *End().mutable_blocked();
  blocked.set_guardrail(guard.name);
  blocked.set_stage(guard.stage);
  blocked.set_reason(std::move(reason));
  *blocked.mutable_usage() = progress_.usage();
}

}  // namespace tenon
