// The tool calls of one turn, from the model's reply to the message with their results.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "runtime/run/calls.h"
#include "runtime/run/run.h"

namespace tenon {
namespace {

constexpr char kUnknownOutcome[] =
    "The outcome of this call is unknown: it was interrupted, and may or may not have taken "
    "effect. Check before you repeat it.";

bool NeedsPerson(const v1::OpenCall& open) {
  return open.state() == v1::CALL_STATE_NEEDS_APPROVAL ||
         open.state() == v1::CALL_STATE_NEEDS_ANSWER;
}

bool IsOpen(const v1::OpenCall& open) { return open.state() != v1::CALL_STATE_DONE; }

void Decide(const v1::Decision& decision, v1::OpenCall& open) {
  if (decision.approve()) {
    open.set_state(v1::CALL_STATE_QUEUED);
  } else if (decision.has_deny()) {
    Settle(open, absl::StrCat("A person denied this call, so it did not run.",
                              decision.deny().empty() ? "" : " Reason: ", decision.deny()));
  } else {
    v1::ToolResult answer;
    answer.set_result_json(decision.answer_json());
    Settle(open, std::move(answer));
  }
}

}  // namespace

const v1::OpenCall* Run::RunningCall(const std::string& call_id) const {
  const auto found = in_flight_.find(call_id);
  return done() || found == in_flight_.end() ? nullptr : &progress_.calls(found->second.position);
}

Instant Run::CallDeadline(const std::string& call_id) const {
  return std::min(in_flight_.at(call_id).deadline, terms_.deadline);
}

void Run::OpenCalls(v1::Message reply) {
  ShowHeld(reply, true);
  auto& calls = *progress_.mutable_calls();
  for (v1::Part& part : *reply.mutable_parts()) {
    if (!part.has_tool_call()) continue;
    v1::OpenCall& open = *calls.Add() = OpenCallFor(*plan_, *setup_, *part.mutable_tool_call());
    if (NeedsPerson(open) && !terms_.may_pause) {
      Settle(open, "The tool did not run: it needs a person, and this run cannot wait for one.");
    }
  }
  Keep(std::move(reply));

  // The model could never read the results of these calls, so they must not have effects.
  const bool out_of_turns = progress_.turn() >= agent().max_turns;
  const uint64_t wanted = progress_.tool_calls() + std::ranges::count_if(calls, IsOpen);
  if (out_of_turns || wanted > terms_.max_tool_calls) {
    if (out_of_turns) return BeginTurn();
    return FailWithTranscript(
        v1::ERROR_KIND_BUDGET,
        absl::StrCat("the run would pass its budget of ", terms_.max_tool_calls, " tool calls"));
  }

  for (const v1::OpenCall& open : calls) {
    if (IsOpen(open) || open.call().name() == plan_->answer_tool()) continue;
    *Emit().mutable_tool_call() = open.call();
    Announce(open);
  }
  PumpCalls();
}

// Takes up the calls of a saved state, after a pause or a crash.
void Run::ReopenCalls(const Decisions& decisions) {
  for (v1::OpenCall& open : *progress_.mutable_calls()) {
    if (!IsOpen(open)) continue;
    if (const v1::Decision* decision = DecisionFor(open, decisions)) Decide(*decision, open);
    const Toolbox::Tool* tool = plan_->toolbox().Find(open.call().name());
    const bool unchanged = tool != nullptr && tool->fingerprint == open.tool_fingerprint();
    if (open.state() == v1::CALL_STATE_RUNNING) {
      if (unchanged && tool->definition->idempotent) {
        open.set_state(v1::CALL_STATE_QUEUED);
        progress_.set_tool_calls(progress_.tool_calls() - 1);
      } else {
        Settle(open, kUnknownOutcome);
      }
    } else if (open.state() == v1::CALL_STATE_QUEUED && !unchanged) {
      Settle(open, "The tool did not run: its definition changed after this call was made.");
    }
    if (!IsOpen(open)) Announce(open);
  }
  PumpCalls();
}

// Starts what may start; when nothing is left in flight, pauses or goes on to the next turn.
void Run::PumpCalls() {
  phase_ = Phase::kTools;
  step_.checkpoint = true;
  const auto& calls = progress_.calls();
  for (int i = 0; i < calls.size() && in_flight_.size() < agent().max_parallel_tools; ++i) {
    if (calls[i].state() == v1::CALL_STATE_QUEUED) StartCall(i);
  }
  if (!in_flight_.empty()) return;
  if (std::ranges::any_of(calls, NeedsPerson)) {
    if (GuardSteering()) return;
    progress_.set_pauses(progress_.pauses() + 1);
    *End().mutable_interaction() = InteractionOf(progress_);
    return;
  }
  CloseCalls();
  Continue();
}

void Run::StartCall(int position) {
  v1::OpenCall& open = *progress_.mutable_calls(position);
  const Duration timeout = plan_->toolbox().Find(open.call().name())->definition->timeout;
  open.set_state(v1::CALL_STATE_RUNNING);
  in_flight_[open.call().id()] = {position, now_ + timeout};
  progress_.set_tools_ran(true);
  progress_.set_tool_calls(progress_.tool_calls() + 1);
  *Emit().mutable_tool_call() = open.call();
  step_.actions.push_back({Action::Kind::kCallTool, open.call().id()});
}

void Run::Announce(const v1::OpenCall& open) { *Emit().mutable_tool_result() = open.result(); }

void Run::On(fact::ToolFinished fact) {
  const auto call = in_flight_.extract(fact.call_id);
  if (call.empty()) return;
  v1::OpenCall& open = *progress_.mutable_calls(call.mapped().position);
  Settle(open, CheckResult(*plan_->toolbox().Find(open.call().name())->definition,
                           std::move(fact.result)));
  Announce(open);
  PumpCalls();
}

void Run::TimeOutCalls() {
  bool any = false;
  for (v1::OpenCall& open : *progress_.mutable_calls()) {
    const auto call = in_flight_.find(open.call().id());
    if (call == in_flight_.end() || call->second.deadline > now_) continue;
    in_flight_.erase(call);
    step_.actions.push_back({Action::Kind::kCancelTool, open.call().id()});
    const Duration timeout = plan_->toolbox().Find(open.call().name())->definition->timeout;
    Settle(open, absl::StrCat("The tool timed out after ", Describe(timeout),
                              ". It may or may not have taken effect."));
    Announce(open);
    any = true;
  }
  if (any) PumpCalls();
}

// Gives every call a result, so that the history of a failed run is still a valid one.
void Run::AbandonCalls() {
  for (v1::OpenCall& open : *progress_.mutable_calls()) {
    if (!IsOpen(open)) continue;
    const bool started = open.state() == v1::CALL_STATE_RUNNING;
    Settle(open, started ? kUnknownOutcome : "The tool did not run: the run ended first.");
  }
  CloseCalls();
}

// Moves the results into the history, in the order of their calls.
void Run::CloseCalls() {
  v1::Message& results = *state_.add_history();
  results.set_role(v1::ROLE_TOOL);
  for (v1::OpenCall& open : *progress_.mutable_calls()) {
    *results.add_parts()->mutable_tool_result() = std::move(*open.mutable_result());
  }
  progress_.clear_calls();
}

}  // namespace tenon
