#include "daemon/engine/driver.h"

#include <iterator>
#include <utility>

#include "daemon/engine/errors.h"
#include "runtime/base/status.h"

namespace tenon {

Driver::Driver(Loop& loop, Links links, std::shared_ptr<const Plan> plan, v1::RunState state,
               RunTerms terms)
    : loop_(loop), links_(links), run_(std::move(plan), std::move(state), terms) {}

void Driver::Feed(Fact fact) {
  Queue(run_.Advance(std::move(fact), Loop::Now()));
  ArmTimer();
  Flush();
}

// Cancellations never wait for the journal.
void Driver::Queue(Step step) {
  for (Action& action : step.actions) {
    if (action.kind == Action::Kind::kCancelModel) {
      EndModelCall(v1::Usage::default_instance(), "cancelled");
    } else if (action.kind == Action::Kind::kCancelTool) {
      tool_calls_.erase(action.call_id);
    } else {
      queued_.actions.push_back(std::move(action));
    }
  }
  if (queued_.events.empty()) {
    queued_.events = std::move(step.events);
  } else {
    std::ranges::move(step.events, std::back_inserter(queued_.events));
  }
  queued_.checkpoint |= step.checkpoint;
  if (run_.done()) CancelAll();
}

void Driver::Flush() {
  while (!busy_ && (queued_.checkpoint || !queued_.events.empty() || !queued_.actions.empty())) {
    busy_ = true;
    Step step = std::exchange(queued_, {});
    if (!links_.journal.MustSave(step, run_)) {
      links_.journal.Note(step.events);
      Release(std::move(step));
      continue;
    }
    const std::span<const v1::RunEvent> events = step.events;
    links_.journal.Save(run_, events, [this, step = std::move(step)](absl::Status saved) mutable {
      if (!saved.ok()) return GiveUp(step, saved);
      Release(std::move(step));
      Flush();
    });
  }
}

void Driver::Release(Step step) {
  const bool last = run_.done() && queued_.events.empty();
  if (!step.events.empty()) links_.observer.OnEvents(std::move(step.events), last);
  if (last) return;
  for (const Action& action : step.actions) {
    if (!run_.done()) Perform(action);
  }
  busy_ = false;
}

// Ends the run here, as the store last had it. A durable one goes on when its lease has run out.
void Driver::GiveUp(const Step& unsaved, const absl::Status& why) {
  const v1::Progress& progress = run_.state().progress();
  const std::vector<v1::RunEvent>& unsent =
      unsaved.events.empty() ? queued_.events : unsaved.events;
  const uint64_t sequence = unsent.empty() ? progress.sequence() + 1 : unsent.front().sequence();
  run_.Advance(fact::Abort{v1::ERROR_KIND_UNAVAILABLE}, Loop::Now());
  CancelAll();

  v1::RunEvent event =
      ErrorEvent(Within("the run could not be saved", why), progress.run_id(), sequence);
  event.mutable_error()->set_tools_ran(progress.tools_ran());
  *event.mutable_error()->mutable_usage() = progress.usage();
  links_.observer.OnEvents({std::move(event)}, true);
}

void Driver::Perform(const Action& action) {
  if (action.kind == Action::Kind::kCallModel) return CallModel();
  if (action.kind == Action::Kind::kAskGuard) {
    question_ = links_.dispatch.AskGuard(action.guard,
                                         [this](Verdict verdict) { Feed(std::move(verdict)); });
  } else if (action.kind == Action::Kind::kRetrieve) {
    question_ = links_.dispatch.Retrieve([this](absl::StatusOr<std::vector<v1::Passage>> found) {
      if (found.ok()) return Feed(fact::Retrieved{*std::move(found)});
      Feed(fact::Abort{v1::ERROR_KIND_UNAVAILABLE,
                       absl::StrCat("retrieval failed: ", found.status().message())});
    });
  } else if (const v1::OpenCall* open = run_.RunningCall(action.call_id)) {
    Pending call =
        links_.dispatch.CallTool(*open, [this, id = action.call_id](v1::ToolResult result) {
          const auto finished = tool_calls_.extract(id);
          Feed(fact::ToolFinished{id, std::move(result)});
        });
    tool_calls_[action.call_id] = std::move(call);
  }
}

void Driver::CallModel() {
  model_call_waits_ = links_.observer.Congested();
  if (model_call_waits_) return AwaitReader();
  if (links_.probe) links_.probe->ModelStarted(run_.model().provider(), run_.model().name());
  model_call_ = run_.model().Call(loop_, run_.Request(), *this);
}

void Driver::EndModelCall(const v1::Usage& usage, std::string_view error) {
  if (model_call_ && links_.probe) links_.probe->ModelEnded(usage, error);
  model_call_.reset();
  backlog_ = {};
}

void Driver::CancelAll() {
  EndModelCall(v1::Usage::default_instance(), "cancelled");
  tool_calls_.clear();
  question_.reset();
  reader_poll_.reset();
  timer_.reset();
}

void Driver::OnSent() {
  if (links_.probe) links_.probe->ModelSent();
  Feed(fact::ModelSent{});
}

void Driver::OnDelta(const ModelDelta& delta) {
  if (!reader_poll_ && !links_.observer.Congested()) return Feed(fact::ModelSpoke{&delta});
  backlog_.text += delta.text;
  backlog_.reasoning += delta.reasoning;
  backlog_.first_call_name = delta.first_call_name;
  backlog_.first_call_arguments += delta.first_call_arguments;
  AwaitReader();
  const ModelDelta progress_only;
  Feed(fact::ModelSpoke{&progress_only});
}

void Driver::FeedBacklog() {
  const ModelDelta delta = std::exchange(backlog_, {});
  if (delta.text.empty() && delta.reasoning.empty() && delta.first_call_arguments.empty()) return;
  Feed(fact::ModelSpoke{&delta});
}

void Driver::OnReply(ModelReply reply) {
  const uint32_t request = run_.state().progress().requests();
  FeedBacklog();
  // The backlog may have shown the answer to be doomed, and the run may have moved on.
  if (run_.state().progress().requests() != request) return;
  EndModelCall(reply.usage, "");
  Feed(std::move(reply));
}

void Driver::OnFailure(ModelFailure failure) {
  EndModelCall(failure.usage,
               failure.http_status >= 400 ? std::to_string(failure.http_status) : "transport");
  Feed(std::move(failure));
}

void Driver::AwaitReader() {
  if (reader_poll_) return;
  reader_poll_ = loop_.After(std::chrono::milliseconds(20), [this] {
    const Pending fired = std::move(reader_poll_);
    if (links_.observer.Congested()) return AwaitReader();
    if (model_call_waits_) return CallModel();
    FeedBacklog();
  });
}

// Deltas push the idle time-out back all the time, so a timer that would fire early is left alone.
void Driver::ArmTimer() {
  const Instant due = run_.NextWake();
  if (due >= timer_due_) return;
  timer_due_ = due;
  timer_ = loop_.At(due, [this] {
    timer_due_ = kNever;
    Feed(fact::Tick{});
  });
}

}  // namespace tenon
