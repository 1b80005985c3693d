#include "daemon/state/watch.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tenon/v1/stored.pb.h"

namespace tenon {
namespace {

class Watching : public Operation {
 public:
  Watching(Loop& loop, Store& store, store::Key run, uint64_t after, Watcher watcher)
      : loop_(loop),
        store_(store),
        run_(std::move(run)),
        watcher_(std::move(watcher)),
        after_(std::min<uint64_t>(after, INT64_MAX)),
        last_entry_(std::max<int64_t>(static_cast<int64_t>(after_) - 1, 0)) {
    Poll();
  }

 private:
  static constexpr Duration kShortestWait = std::chrono::milliseconds(20);
  static constexpr Duration kLongestWait = std::chrono::milliseconds(320);

  void Poll() {
    if (watcher_.congested()) return Wait();
    step_ = store_.LoadRun(loop_, run_, last_entry_, [this](absl::StatusOr<store::LoadedRun> run) {
      if (!run.ok()) return watcher_.on_failure(run.status());
      Read(*run);
    });
  }

  void Wait() {
    step_ = loop_.After(wait_, [this] { Poll(); });
    wait_ = std::min(2 * wait_, kLongestWait);
  }

  void Read(const store::LoadedRun& loaded) {
    if (!watcher_.may_see(loaded.run)) {
      return watcher_.on_failure(absl::NotFoundError(absl::StrCat("no run \"", run_.id, "\"")));
    }
    std::vector<v1::RunEvent> events;
    for (const store::Entry& record : loaded.journal) {
      v1::JournalEntry entry;
      if (!entry.ParseFromString(record.data)) return Damaged();
      last_entry_ = record.sequence;
      for (v1::RunEvent& event : *entry.mutable_events()) {
        if (event.has_interaction()) pause_ = event;
        if (event.sequence() > after_) events.push_back(std::move(event));
      }
    }

    if (loaded.run.state == store::RunState::kRunning) {
      if (!events.empty()) wait_ = kShortestWait;
      Wait();
      if (!events.empty()) watcher_.on_events(std::move(events), false);
      return;
    }
    if (loaded.run.state == store::RunState::kAbandoned) {
      return watcher_.on_failure(absl::FailedPreconditionError(
          "the run was abandoned: it was not durable and its daemon died, or its pause expired"));
    }
    v1::RunEvent last = pause_;
    if (loaded.run.state == store::RunState::kFinished) {
      if (!last.ParseFromString(loaded.run.outcome)) return Damaged();
    } else if (last.interaction().id() != loaded.run.interaction_id) {
      // The pause lies before the place where reading began.
      if (std::exchange(rewound_, true)) return Damaged();
      last_entry_ = 0;
      return Poll();
    }
    if (!events.empty() && events.back().sequence() == last.sequence()) events.pop_back();
    events.push_back(std::move(last));
    watcher_.on_events(std::move(events), true);
  }

  void Damaged() { watcher_.on_failure(absl::DataLossError("the stored run is damaged")); }

  Loop& loop_;
  Store& store_;
  const store::Key run_;
  Watcher watcher_;
  const uint64_t after_;
  int64_t last_entry_;
  v1::RunEvent pause_;
  bool rewound_ = false;
  Duration wait_ = kShortestWait;
  Pending step_;
};

}  // namespace

Pending Watch(Loop& loop, Store& store, store::Key run, uint64_t after, Watcher watcher) {
  return std::make_unique<Watching>(loop, store, std::move(run), after, std::move(watcher));
}

}  // namespace tenon
