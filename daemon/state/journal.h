#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "daemon/state/keeper.h"
#include "runtime/run/run.h"
#include "tenon/v1/stored.pb.h"

namespace tenon {

// A stored run, put together from its journal.
struct SavedRun {
  // DataLoss if a record cannot be decoded.
  static absl::StatusOr<SavedRun> From(const store::LoadedRun& loaded);

  store::Run run;
  v1::RunRequest request;
  // Without progress if nothing was journaled.
  v1::RunState state;
  // Made after that state was saved.
  Decisions decisions;
};

// Writes what one run must store, and holds its lease. A run that has no session, is not durable
// and never pauses writes nothing. It belongs to one loop.
class Journal {
 public:
  // `signal` hears that the run was cancelled elsewhere, or that its lease is lost.
  Journal(Loop& loop, Keeper& keeper, Callback<Keeper::Signal> signal);

  // Names a new run. `header` is its request without the input, and must outlive the journal.
  void Describe(store::Key key, std::string agent_id, const v1::RunRequest& header);

  // Stores the run at once and locks its session. A durable run is stored with `first`, if that is
  // set, and otherwise from its first turn on. If the result has no lease, the request is a repeat,
  // and there is nothing to run.
  void Begin(std::string fingerprint, const v1::RunState* first, store::Done<store::Created> done);

  // Takes up a saved run, with a lease from a take-over or, through Claim, by resuming it.
  void Adopt(const SavedRun& saved, store::Lease lease);
  void Claim(const SavedRun& saved, const v1::Resume& resume, Callback<absl::Status> done);

  // Whether a step must be saved before anyone acts on it. If not, pass its events to Note.
  bool MustSave(const Step& step, const Run& run) const;
  void Note(std::span<const v1::RunEvent> events);

  // Saves the run as it is now. Aborted means that another process has the run.
  void Save(const Run& run, std::span<const v1::RunEvent> events, Callback<absl::Status> done);

  // Ends a stored run that failed before it could be driven.
  void Finish(const v1::RunEvent& outcome, Callback<absl::Status> done);

  // Goes with the next save.
  void Add(store::Change::Compaction compaction) { compaction_ = std::move(compaction); }

  // Makes the next save leave the run for another replica, as it was last saved.
  void HandOver() { handing_over_ = true; }

  bool leased() const { return lease_.has_value(); }
  bool durable() const { return durable_; }

 private:
  void Hold(store::Lease lease);
  store::NewRun Record() const;
  store::Entry Entry(const v1::RunState& state, std::span<const v1::RunEvent> events);
  void Commit(store::Change change, Callback<absl::Status> done);

  // Makes a write, and again after each of the pauses for as long as it fails with `passing`.
  template <typename T>
  using Attempt = absl::AnyInvocable<Pending(store::Done<T>)>;
  template <typename T>
  void Write(Attempt<T> attempt, absl::StatusCode passing, std::span<const Duration> pauses,
             store::Done<T> done);

  Loop& loop_;
  Keeper& keeper_;
  Callback<Keeper::Signal> signal_;
  store::Key key_;
  std::string agent_id_;
  const v1::RunRequest* header_ = nullptr;
  std::optional<store::Lease> lease_;
  // Whether every checkpoint is saved, and whether every event is too.
  bool durable_ = false;
  bool saves_events_ = false;
  bool handing_over_ = false;
  int64_t last_entry_ = 0;
  int saved_messages_ = 0;
  std::vector<v1::RunEvent> noted_;
  std::optional<store::Change::Compaction> compaction_;
  Pending hold_;
  Pending write_;
};

}  // namespace tenon
