#pragma once

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "daemon/engine/run_handle.h"
#include "daemon/engine/telemetry.h"
#include "daemon/state/journal.h"
#include "providers/io/loop.h"
#include "runtime/run/run.h"

namespace tenon {

// Performs the actions of one Run on a loop, and tells it what came of them. Nothing of a step that
// must be saved happens, and none of its events leaves, until the journal has it.
class Driver : private ModelListener {
 public:
  // Where the run's tool calls, guardrail questions and searches go.
  class Dispatch {
   public:
    virtual ~Dispatch() = default;
    virtual Pending CallTool(const v1::OpenCall& open, Callback<v1::ToolResult> done) = 0;
    virtual Pending AskGuard(size_t guard, Callback<Verdict> done) = 0;
    virtual Pending Retrieve(store::Done<std::vector<v1::Passage>> done) = 0;
  };

  struct Links {
    Dispatch& dispatch;
    Journal& journal;
    // It must not destroy the driver from inside a callback.
    RunObserver& observer;
    // May be null.
    RunProbe* probe;
  };

  Driver(Loop& loop, Links links, std::shared_ptr<const Plan> plan, v1::RunState state,
         RunTerms terms);

  void Feed(Fact fact);

  const Run& run() const { return run_; }

 private:
  void OnSent() override;
  void OnDelta(const ModelDelta& delta) override;
  void OnReply(ModelReply reply) override;
  void OnFailure(ModelFailure failure) override;

  void Queue(Step step);
  void Flush();
  void Release(Step step);
  void GiveUp(const Step& unsaved, const absl::Status& why);
  void Perform(const Action& action);
  void CallModel();
  void EndModelCall(const v1::Usage& usage, std::string_view error);
  void CancelAll();
  void FeedBacklog();
  void AwaitReader();
  void ArmTimer();

  Loop& loop_;
  const Links links_;
  Run run_;

  // The steps that have not been released, merged into one.
  Step queued_;
  // Whether a save or a release is under way, or the run is over.
  bool busy_ = false;

  // What waits for a congested observer.
  ModelDelta backlog_;
  bool model_call_waits_ = false;
  Pending reader_poll_;

  Instant timer_due_ = kNever;
  Pending timer_;
  Pending model_call_;
  // To a guardrail or to the retrievers.
  Pending question_;
  absl::flat_hash_map<std::string, Pending> tool_calls_;
};

}  // namespace tenon
