#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "runtime/run/answer.h"
#include "runtime/run/facts.h"
#include "runtime/run/history.h"
#include "runtime/run/plan.h"
#include "runtime/run/reply_monitor.h"

namespace tenon {

// What is particular to one run.
struct RunTerms {
  // The caller's deadline or the agent's total time-out, whichever is sooner.
  Instant deadline = kNever;
  // Whether text and parts can reach the caller as they arrive.
  bool live = false;
  bool stream_parts = false;
  // A direct completion, whose JSON is live too.
  bool direct = false;
  bool include_messages = false;
  // If false, a call that needs a person gets an error.
  bool may_pause = false;
  uint64_t max_tokens = UINT64_MAX;
  uint32_t max_tool_calls = UINT32_MAX;
};

// The model-and-tool loop, as a state machine without I/O: it takes a fact and returns what to do
// next. A fact that comes too late, such as the result of a call that has timed out, is ignored.
// Not thread-safe.
//
// run.cc has the turns and the endings; run_input.cc what precedes a turn; run_model.cc one model
// request; run_answer.cc what becomes of a reply; run_tools.cc the calls of a turn; run_guards.cc
// guardrails.
class Run {
 public:
  // A new run's state has its id, `first_added`, any earlier history, and its input in the inbox.
  Run(std::shared_ptr<const Plan> plan, v1::RunState state, RunTerms terms);

  Step Advance(Fact fact, Instant now);

  // When the run next needs a Tick.
  Instant NextWake() const;

  bool done() const { return phase_ == Phase::kDone; }
  const v1::RunState& state() const { return state_; }
  const Plan& plan() const { return *plan_; }
  const RunTerms& terms() const { return terms_; }

  // For Action::Kind::kCallModel. The request is valid until the next fact.
  const Model& model() const { return *choice().model; }
  ModelRequest Request() const;

  // For Action::Kind::kCallTool. Null unless the call is running.
  const v1::OpenCall* RunningCall(const std::string& call_id) const;
  Instant CallDeadline(const std::string& call_id) const;

  // For Action::Kind::kAskGuard.
  const std::string& GuardedText() const;

  // For Action::Kind::kRetrieve.
  std::string Query() const;

 private:
  enum class Phase {
    kNew,
    kGuardInput,
    kGuardSteering,
    kRetrieve,
    kModel,
    kBackoff,
    kTools,
    kGuardOutput,
    kDone
  };

  // One model request.
  struct Exchange {
    bool started = false;
    // Whether the caller has been sent deltas or parts of the reply.
    bool shown = false;
    bool calls_answer_tool = false;
    std::optional<ReplyMonitor> monitor;
  };

  // A valid answer on its way through the output guardrails.
  struct Answer {
    // Without a schema, `json` holds the text.
    Reading reading;
    v1::Message reply;
    // Whether `reply` is fit to stay in the history as it is.
    bool verbatim = true;
  };

  // The text that guardrails are looking at, and which of them is next.
  struct GuardCursor {
    int message = 0;
    int part = 0;
    size_t guard = 0;
  };

  struct InFlight {
    int position;
    Instant deadline;
  };

  const AgentSpec& agent() const { return plan_->agent(); }
  const ModelChoice& choice() const { return agent().models[progress_.model()]; }
  // Whether text goes to the caller as it arrives.
  bool LiveText() const;
  // Whether this request is a `final_turn` mode's tool turn, whose text is not the answer.
  bool Drafting() const;

  // run.cc
  void On(fact::Start fact);
  void On(fact::Spent fact);
  void On(fact::Relay fact);
  void On(fact::Tick fact);
  void On(fact::Abort fact);
  void Continue();
  void BeginTurn();
  void AddScratch(v1::Message message);
  void AskForAnswer();
  v1::RunEvent& Emit();
  v1::RunEvent& End();
  v1::RunError& Fail(v1::ErrorKind kind, std::string message);
  void FailWithTranscript(v1::ErrorKind kind, std::string message);
  Messages AddedMessages(bool ends_in_answer) const;

  // run_input.cc
  void On(fact::Retrieved fact);
  void On(fact::Steer fact);
  void GuardInput();
  bool GuardSteering();
  void AfterSteeringVerdict();
  void EmptyInbox();
  void ReadInbox();

  // run_model.cc
  void On(fact::ModelSent fact);
  void On(fact::ModelSpoke fact);
  void On(ModelFailure failure);
  void SendRequest();
  void WatchAnswer(std::string_view text);
  void TimeOutRequest();
  void EndRequest(v1::Usage usage);
  void AbandonRequest();
  void Withdraw();
  bool StepDown(const ModelFailure& failure);
  bool FallBack(const ModelFailure& failure);
  void FailOn(const ModelFailure& failure);

  // run_answer.cc
  void On(ModelReply reply);
  void Keep(v1::Message reply);
  void ShowHeld(const v1::Message& reply, bool commentary);
  void Judge(v1::Message reply, bool by_call);
  void Reject(const v1::Message& reply, const Rejection& rejection);
  void Deliver();

  // run_tools.cc
  void On(fact::ToolFinished fact);
  void OpenCalls(v1::Message reply);
  void ReopenCalls(const Decisions& decisions);
  void PumpCalls();
  void StartCall(int position);
  void Announce(const v1::OpenCall& open);
  void TimeOutCalls();
  void AbandonCalls();
  void CloseCalls();

  // run_guards.cc
  void On(Verdict verdict);
  void GuardOutput();
  bool AskNextGuard(v1::GuardrailStage stage);
  void Rewrite(const Guard& guard, std::string text);
  void Block(const Guard& guard, std::string reason);

  const std::shared_ptr<const Plan> plan_;
  const RunTerms terms_;
  v1::RunState state_;
  v1::Progress& progress_;

  Phase phase_ = Phase::kNew;
  Instant now_;
  Step step_;
  const Setup* setup_ = nullptr;
  bool stepped_down_ = false;
  uint32_t failed_tries_ = 0;
  // When a request times out or a back-off ends.
  Instant model_wake_ = kNever;
  Exchange exchange_;
  std::optional<Answer> answer_;
  GuardCursor cursor_;
  // Steering that guardrails have yet to pass. It is no part of the state, so it is never stored.
  std::list<std::string> steering_;
  absl::flat_hash_map<std::string, InFlight> in_flight_;
};

}  // namespace tenon
