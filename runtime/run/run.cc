#include "runtime/run/run.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace tenon {

Run::Run(std::shared_ptr<const Plan> plan, v1::RunState state, RunTerms terms)
    : plan_(std::move(plan)),
      terms_(terms),
      state_(std::move(state)),
      progress_(*state_.mutable_progress()) {
  progress_.set_attempt(std::max(progress_.attempt(), 1U));
  // The agent may have lost a fallback since the state was saved.
  if (progress_.model() >= agent().models.size()) progress_.set_model(0);
  setup_ = &plan_->SetupFor(progress_.model());
}

Step Run::Advance(Fact fact, Instant now) {
  if (done()) return {};
  now_ = now;
  std::visit([this](auto& alternative) { On(std::move(alternative)); }, fact);
  return std::exchange(step_, {});
}

Instant Run::NextWake() const {
  if (done()) return kNever;
  Instant wake = std::min(terms_.deadline, model_wake_);
  for (const auto& [id, call] : in_flight_) wake = std::min(wake, call.deadline);
  return wake;
}

void Run::On(fact::Start fact) {
  if (phase_ != Phase::kNew) return;
  if (progress_.calls().empty()) return Continue();
  ReopenCalls(fact.decisions);
}

void Run::On(fact::Spent fact) {
  AddUsage(fact.usage, *progress_.mutable_usage());
  progress_.set_tool_calls(progress_.tool_calls() + fact.tool_calls);
}

void Run::On(fact::Relay fact) {
  // A nested agent's events carry its text, which this run's guardrails have not seen.
  if (fact.event.has_nested() && plan_->guards_output()) return;
  Emit().MergeFrom(fact.event);
}

void Run::On(fact::Tick) {
  if (now_ >= terms_.deadline) {
    Fail(v1::ERROR_KIND_DEADLINE, "the run timed out: it reached its deadline");
  } else if (phase_ == Phase::kTools) {
    TimeOutCalls();
  } else if (now_ >= model_wake_) {
    phase_ == Phase::kBackoff ? SendRequest() : TimeOutRequest();
  }
}

void Run::On(fact::Abort fact) { Fail(fact.kind, std::move(fact.message)); }

// Goes on from a point at which no call is open.
void Run::Continue() {
  if (progress_.turn_open()) return SendRequest();
  if (progress_.turn() > 0) return ReadInbox();
  cursor_ = {};
  GuardInput();
}

void Run::BeginTurn() {
  if (progress_.turn() >= agent().max_turns) {
    return FailWithTranscript(
        v1::ERROR_KIND_MAX_TURNS,
        absl::StrCat("the model had not answered after max_turns (", agent().max_turns, ") turns"));
  }
  progress_.set_turn(progress_.turn() + 1);
  progress_.set_turn_open(true);
  progress_.set_answering(false);
  if (agent().answer_on_last_turn && progress_.turn() == agent().max_turns &&
      !plan_->toolbox().tools().empty()) {
    AskForAnswer();
  }
  v1::TurnStarted& started = *Emit().mutable_turn_started();
  started.set_provider(model().provider());
  started.set_model(model().name());
  started.set_output_mode(setup_->mode);
  SendRequest();
}

void Run::AddScratch(v1::Message message) {
  progress_.add_scratch(state_.history_size());
  state_.mutable_history()->Add(std::move(message));
}

void Run::AskForAnswer() {
  progress_.set_answering(true);
  AddScratch(TextMessage(v1::ROLE_USER, "Give your final answer now, from what you have so far."));
}

v1::RunEvent& Run::Emit() {
  progress_.set_sequence(progress_.sequence() + 1);
  v1::RunEvent& event = step_.events.emplace_back();
  event.set_run_id(progress_.run_id());
  event.set_sequence(progress_.sequence());
  event.set_turn(progress_.turn());
  event.set_attempt(progress_.attempt());
  return event;
}

// Returns the last event, for the caller to fill in.
v1::RunEvent& Run::End() {
  phase_ = Phase::kDone;
  step_.actions.clear();
  step_.checkpoint = true;
  return Emit();
}

v1::RunError& Run::Fail(v1::ErrorKind kind, std::string message) {
  if (phase_ == Phase::kModel) AbandonRequest();
  if (!progress_.calls().empty()) AbandonCalls();
  progress_.clear_inbox();
  v1::RunError& error = *End().mutable_error();
  error.set_kind(kind);
  error.set_message(std::move(message));
  error.set_run_id(progress_.run_id());
  error.set_tools_ran(progress_.tools_ran());
  *error.mutable_usage() = progress_.usage();
  return error;
}

void Run::FailWithTranscript(v1::ErrorKind kind, std::string message) {
  v1::RunError& error = Fail(kind, std::move(message));
  *error.mutable_transcript() = AddedMessages(false);
}

Messages Run::AddedMessages(bool ends_in_answer) const {
  Messages messages =
      Export(state_, static_cast<int>(progress_.first_added()), plan_->answer_tool());
  if (plan_->guards_output()) RemoveUnguardedText(messages, ends_in_answer);
  return messages;
}

}  // namespace tenon
