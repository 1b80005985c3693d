#include "daemon/state/journal.h"

#include <algorithm>

#include "daemon/state/memory.h"

namespace tenon {

using std::chrono_literals::operator""ms;

absl::StatusOr<SavedRun> SavedRun::From(const store::LoadedRun& loaded) {
  const absl::Status damaged = absl::DataLossError("the stored run is damaged");
  SavedRun saved{.run = loaded.run};
  v1::RunHeader header;
  if (!header.ParseFromString(loaded.header)) return damaged;
  saved.request = std::move(*header.mutable_request());
  for (const store::Entry& record : loaded.journal) {
    v1::JournalEntry entry;
    if (!entry.ParseFromString(record.data)) return damaged;
    saved.decisions = entry.decisions();
    if (!entry.has_state()) continue;
    for (v1::Message& message : *entry.mutable_state()->mutable_history()) {
      saved.state.mutable_history()->Add(std::move(message));
    }
    *saved.state.mutable_progress() = std::move(*entry.mutable_state()->mutable_progress());
  }
  return saved;
}

Journal::Journal(Loop& loop, Keeper& keeper, Callback<Keeper::Signal> signal)
    : loop_(loop), keeper_(keeper), signal_(std::move(signal)) {}

void Journal::Describe(store::Key key, std::string agent_id, const v1::RunRequest& header) {
  key_ = std::move(key);
  agent_id_ = std::move(agent_id);
  header_ = &header;
  durable_ = saves_events_ = !header.request_id().empty();
}

store::NewRun Journal::Record() const {
  v1::RunHeader header;
  *header.mutable_request() = *header_;
  return {.key = key_,
          .agent_id = agent_id_,
          .request_id = header_->request_id(),
          .session_id = header_->session_id(),
          .durable = durable_,
          .header = header.SerializeAsString()};
}

void Journal::Hold(store::Lease lease) {
  lease_ = lease;
  hold_ = keeper_.Hold(loop_, std::move(lease), [this](Keeper::Signal signal) { signal_(signal); });
}

// A record's sequence is at least that of its last event, so a watcher can skip by event sequence.
store::Entry Journal::Entry(const v1::RunState& state, std::span<const v1::RunEvent> events) {
  v1::JournalEntry entry;
  for (; saved_messages_ < state.history_size(); ++saved_messages_) {
    *entry.mutable_state()->add_history() = state.history(saved_messages_);
  }
  *entry.mutable_state()->mutable_progress() = state.progress();
  for (v1::RunEvent& event : std::exchange(noted_, {})) *entry.add_events() = std::move(event);
  for (const v1::RunEvent& event : events) *entry.add_events() = event;
  last_entry_ = std::max(last_entry_ + 1, static_cast<int64_t>(state.progress().sequence()));
  return {last_entry_, entry.SerializeAsString()};
}

template <typename T>
void Journal::Write(Attempt<T> attempt, absl::StatusCode passing, std::span<const Duration> pauses,
                    store::Done<T> done) {
  // The callback owns the attempt, which is running as that is made.
  const auto shared = std::make_shared<Attempt<T>>(std::move(attempt));
  write_ = (*shared)([=, this, done = std::move(done)](absl::StatusOr<T> result) mutable {
    if (result.status().code() != passing || pauses.empty()) return done(std::move(result));
    write_ = loop_.After(pauses.front(), [=, this, done = std::move(done)]() mutable {
      Write<T>(std::move(*shared), passing, pauses.subspan(1), std::move(done));
    });
  });
}

void Journal::Begin(std::string fingerprint, const v1::RunState* first,
                    store::Done<store::Created> done) {
  store::NewRun record = Record();
  record.fingerprint = std::move(fingerprint);
  if (durable_ && first != nullptr) record.change.journal.push_back(Entry(*first, {}));
  // A caller who cancels a run and prompts again at once may get here before that run has let go of
  // the conversation, so a held one is tried for a little over a second.
  static constexpr Duration kPauses[] = {10ms, 20ms, 40ms, 80ms, 160ms, 320ms, 640ms};
  Write<store::Created>(
      [this, record = std::move(record)](auto heard) {
        return keeper_.store().Create(loop_, record, std::move(heard));
      },
      absl::StatusCode::kFailedPrecondition, kPauses,
      [this, done = std::move(done)](absl::StatusOr<store::Created> created) mutable {
        if (created.ok() && created->lease) Hold(*created->lease);
        done(std::move(created));
      });
}

void Journal::Adopt(const SavedRun& saved, store::Lease lease) {
  // After a decision the journal records each call, so that a crash cannot repeat an approved one.
  durable_ = true;
  last_entry_ = std::max(last_entry_, saved.run.last_sequence);
  saved_messages_ = saved.state.history_size();
  Hold(std::move(lease));
}

void Journal::Claim(const SavedRun& saved, const v1::Resume& resume, Callback<absl::Status> done) {
  v1::JournalEntry entry;
  *entry.mutable_decisions() = resume.decisions();
  last_entry_ = saved.run.last_sequence + 1;
  write_ = keeper_.store().Claim(
      loop_, {key_.tenant, resume.interaction_id()}, {last_entry_, entry.SerializeAsString()}, true,
      [this, &saved, done = std::move(done)](absl::StatusOr<store::Lease> lease) mutable {
        if (lease.ok()) Adopt(saved, *lease);
        done(lease.status());
      });
}

bool Journal::MustSave(const Step& step, const Run& run) const {
  if (run.done()) return leased() || step.events.back().has_interaction();
  if (last_entry_ == 0 && run.state().progress().turn() == 0) return false;
  return (durable_ && step.checkpoint) || (saves_events_ && !step.events.empty());
}

void Journal::Note(std::span<const v1::RunEvent> events) {
  if (durable_) noted_.insert(noted_.end(), events.begin(), events.end());
}

void Journal::Save(const Run& run, std::span<const v1::RunEvent> events,
                   Callback<absl::Status> done) {
  store::Change change;
  if (handing_over_ && durable_ && run.done() && events.back().has_error()) {
    change.release = true;
    return Commit(std::move(change), std::move(done));
  }
  change.compaction = std::exchange(compaction_, std::nullopt);
  const v1::RunEvent* last = run.done() ? &events.back() : nullptr;
  if (last != nullptr && last->has_interaction()) {
    change.pause = {last->interaction().id(), last->interaction().SerializeAsString()};
  } else if (last != nullptr) {
    change.outcome = last->SerializeAsString();
    if (!header_->session_id().empty()) {
      change.messages = MessagesToStore(run.plan(), run.state(), *last);
    }
  }
  if (durable_ || change.pause) {
    change.journal.push_back(Entry(run.state(), durable_ ? events : events.last(1)));
  }
  if (leased()) return Commit(std::move(change), std::move(done));

  store::NewRun record = Record();
  record.change = std::move(change);
  write_ = keeper_.store().Create(
      loop_, std::move(record),
      [done = std::move(done)](const absl::StatusOr<store::Created>& created) mutable {
        done(created.status());
      });
}

void Journal::Finish(const v1::RunEvent& outcome, Callback<absl::Status> done) {
  Commit({.outcome = outcome.SerializeAsString()}, std::move(done));
}

void Journal::Commit(store::Change change, Callback<absl::Status> done) {
  // Enough to ride out a restart of the database. The store applies a repeated change once.
  static constexpr Duration kPauses[] = {250ms, 1000ms, 2250ms};
  Write<bool>(
      [this, change = std::move(change)](auto heard) {
        return keeper_.store().Commit(loop_, *lease_, change, std::move(heard));
      },
      absl::StatusCode::kUnavailable, kPauses,
      [this, done = std::move(done)](const absl::StatusOr<bool>& cancelled) mutable {
        if (cancelled.value_or(false)) signal_(Keeper::Signal::kCancelled);
        done(cancelled.status());
      });
}

}  // namespace tenon
