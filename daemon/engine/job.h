#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/engine/caller_tools.h"
#include "daemon/engine/driver.h"
#include "daemon/engine/order.h"
#include "daemon/state/journal.h"
#include "daemon/state/memory.h"

namespace tenon {

// What the jobs of one worker share.
struct Workplace {
  Loop& loop;
  Keeper& keeper;
  // May be null.
  Telemetry* telemetry;
};

// One order, from the request to the last event: it prepares the run, then has a Driver perform it.
// It belongs to one loop. Destroying it stops the run without another event.
//
// job.cc has the controls and the endings, job_prepare.cc the steps before the run begins, and
// job_dispatch.cc its tool calls and guardrail questions.
class Job : public Operation, private RunObserver, private Driver::Dispatch {
 public:
  // `observer` must not destroy the job from inside a callback.
  Job(Workplace place, Order order, RunObserver& observer);
  ~Job() override;

  // The observer may hear of a failure before this returns.
  void Start();

  // See RunHandle.
  void Cancel();
  void Leave();
  void Steer(std::string text);
  void Answer(v1::ToolResult result);
  void CloseInput();
  void Ignore(std::string reason, std::string call_id = "");

  // The daemon is stopping. A durable run is left for another replica; any other fails.
  void Evict();

  // Null until the run has begun.
  const v1::Progress* progress() const;

 private:
  class InnerRun;

  // job.cc
  void OnEvents(std::vector<v1::RunEvent> events, bool last) override;
  bool Congested() const override;
  void Tell(Fact fact);
  void Stop(const absl::Status& why);
  void Fail(const absl::Status& why);
  void OnSignal(Keeper::Signal signal);
  void Follow(store::Key run, uint64_t after);
  template <typename T, typename Next>
  auto Then(Next next);

  // job_prepare.cc, in order
  absl::Status Admit();
  void LoadPause();
  void Load(store::Key run);
  void ResolveAgent();
  void OnResolved(Resolved resolved);
  void GatherTools();
  void WatchDeadline();
  void Register();
  void TakeUp();
  void Recall(store::Window window);
  void Summarize(std::string text);
  void Drive();

  // job_dispatch.cc
  Pending CallTool(const v1::OpenCall& open, Callback<v1::ToolResult> done) override;
  Pending AskGuard(size_t guard, Callback<Verdict> done) override;
  Pending Retrieve(store::Done<Passages> done) override;
  Pending CallSearch(const Retriever& retriever, const v1::ToolCall& call,
                     Callback<v1::ToolResult> done);
  Pending CallAgent(const ToolBinding& binding, const v1::ToolCall& call, Metadata metadata,
                    Callback<v1::ToolResult> done);
  // `heard`, if set, gets every event, and `done` then gets the last. Usage is added to this run's.
  Pending RunInside(Order order, Callback<v1::RunEvent> heard, Callback<v1::RunEvent> done);

  const Workplace place_;
  Order order_;
  RunObserver& observer_;
  std::string tenant_;
  std::string run_id_;
  std::string fingerprint_;

  Resolved resolved_;
  std::vector<ToolGroup> groups_;
  std::shared_ptr<const Plan> plan_;
  RunTerms terms_;
  v1::RunState state_;
  std::optional<SavedRun> saved_;
  v1::Resume resume_;
  std::optional<Memory> memory_;
  // What happened before the run began.
  std::vector<Fact> early_facts_;
  size_t steering_bytes_ = 0;
  // A store write is under way whose result decides how to stop; `stop_` then waits for it.
  bool registering_ = false;
  absl::Status stop_;
  bool following_ = false;
  bool ended_ = false;

  std::unique_ptr<RunProbe> probe_;
  CallerCalls caller_calls_;
  Journal journal_;
  Pending step_;
  Pending deadline_;
  Pending closing_;
  std::optional<Driver> driver_;
};

// A callback for a step of the preparation: an error ends the job, and a value goes to `next`.
template <typename T, typename Next>
auto Job::Then(Next next) {
  return [this, next = std::move(next)](absl::StatusOr<T> result) mutable {
    if (!result.ok()) return Fail(result.status());
    next(*std::move(result));
  };
}

}  // namespace tenon
