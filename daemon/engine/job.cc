#include "daemon/engine/job.h"

#include "daemon/engine/errors.h"
#include "daemon/state/watch.h"

namespace tenon {

Job::Job(Workplace place, Order order, RunObserver& observer)
    : place_(place),
      order_(std::move(order)),
      observer_(observer),
      caller_calls_(place.loop),
      journal_(place.loop, place.keeper, [this](Keeper::Signal signal) { OnSignal(signal); }) {}

Job::~Job() = default;

const v1::Progress* Job::progress() const {
  return driver_ ? &driver_->run().state().progress() : nullptr;
}

void Job::Cancel() { Stop(absl::CancelledError("the run was cancelled")); }

void Job::Leave() {
  CloseInput();
  if (following_ || order_.request.request_id().empty()) Cancel();
}

void Job::Evict() {
  if (driver_ && driver_->run().done()) return;
  journal_.HandOver();
  Stop(absl::UnavailableError(journal_.durable()
                                  ? "the daemon is stopping; the run goes on where one is up"
                                  : "the daemon is stopping"));
}

void Job::OnSignal(Keeper::Signal signal) {
  if (signal == Keeper::Signal::kCancelled) return Cancel();
  Stop(absl::UnavailableError("this daemon has lost its lease on the run"));
}

void Job::Steer(std::string text) {
  if (text.empty()) return Ignore("the message is empty");
  constexpr size_t kMaxSteeringBytes = size_t{16} << 20;
  // What a message costs beyond its text, so that many short ones are bounded too.
  constexpr size_t kOverheadBytes = 1024;
  steering_bytes_ += text.size() + kOverheadBytes;
  if (steering_bytes_ > kMaxSteeringBytes)
    return Ignore("the run's limit of 16 MiB of steering is reached");
  Tell(fact::Steer{std::move(text)});
}

void Job::Answer(v1::ToolResult result) {
  std::string call_id = result.call_id();
  if (caller_calls_.Answer(std::move(result))) return;
  Ignore("no such call is open: it is unknown, answered or timed out", std::move(call_id));
}

// A cancellation first shows as a half-close, and must not set off another model request.
void Job::CloseInput() {
  closing_ = place_.loop.After(std::chrono::milliseconds(100), [this] { caller_calls_.Close(); });
}

void Job::Ignore(std::string reason, std::string call_id) {
  if (Congested()) return;
  fact::Relay relay;
  relay.event.mutable_input_ignored()->set_call_id(std::move(call_id));
  relay.event.mutable_input_ignored()->set_reason(std::move(reason));
  Tell(std::move(relay));
}

void Job::Tell(Fact fact) {
  if (driver_) return driver_->Feed(std::move(fact));
  if (!following_) early_facts_.push_back(std::move(fact));
}

void Job::Stop(const absl::Status& why) {
  if (ended_ || !stop_.ok()) return;
  if (driver_) return driver_->Feed(fact::Abort{KindOf(why), std::string(why.message())});
  stop_ = why;
  if (registering_) return;
  if (plan_ && journal_.leased()) return Drive();
  Fail(why);
}

// Ends a job whose run has not begun.
void Job::Fail(const absl::Status& why) {
  step_.reset();
  deadline_.reset();
  stop_ = why;
  const uint64_t sequence = saved_ ? saved_->state.progress().sequence() + 1 : 1;
  v1::RunEvent event = ErrorEvent(why, run_id_, sequence);
  // An orphan that could go on waits for a replica that has its agent and its tools.
  if (!journal_.leased() || (order_.orphan && !absl::IsCancelled(why) && !absl::IsAborted(why))) {
    return OnEvents({std::move(event)}, true);
  }
  journal_.Finish(event, [this, event](const absl::Status&) { OnEvents({event}, true); });
}

void Job::Follow(store::Key run, uint64_t after) {
  following_ = true;
  run_id_ = run.id;
  probe_.reset();
  step_ = Watch(place_.loop, place_.keeper.store(), std::move(run), after,
                {.may_see =
                     [this](const store::Run& stored) {
                       return order_.options.caller.MayUse(stored.agent_id);
                     },
                 .congested = [this] { return Congested(); },
                 .on_events = [this](std::vector<v1::RunEvent> events,
                                     bool last) { OnEvents(std::move(events), last); },
                 .on_failure = [this](const absl::Status& why) { Fail(why); }});
}

bool Job::Congested() const { return observer_.Congested(); }

void Job::OnEvents(std::vector<v1::RunEvent> events, bool last) {
  if (ended_) return;
  ended_ = last;
  if (!probe_ && !following_ && place_.telemetry != nullptr) {
    probe_ = place_.telemetry->Begin("", order_.options.metadata);
  }
  if (probe_) {
    for (const v1::RunEvent& event : events) probe_->Saw(event);
  }
  if (!order_.options.stream && order_.depth == 0) {
    if (!last) return;
    events.erase(events.begin(), events.end() - 1);
  }
  observer_.OnEvents(std::move(events), last);
}

}  // namespace tenon
