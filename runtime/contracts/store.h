#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/base/pending.h"
#include "runtime/base/time.h"

namespace tenon {
namespace store {

// By the database's clock, to the millisecond.
using Time = std::chrono::system_clock::time_point;

template <typename T>
using Done = Callback<absl::StatusOr<T>>;

// The longest tenant or id of any kind. A longer one is InvalidArgument.
inline constexpr size_t kMaxNameBytes = 512;

// Names a run, an interaction or a conversation. The empty tenant is a tenant like any other.
struct Key {
  std::string tenant;
  std::string id;
};

struct Paging {
  // Zero means 100. At most 1000; a page of large items may hold fewer.
  uint32_t size = 0;
  // Empty, or the `next_token` of the page before.
  std::string token;
};

template <typename T>
struct Page {
  std::vector<T> items;
  // Empty on the last page.
  std::string next_token;
};

// A record of a run's journal, or a message of a conversation.
struct Entry {
  // From 1, and rising.
  int64_t sequence = 0;
  std::string data;
};

// The numbers are stored.
enum class RunState : uint8_t {
  kRunning = 0,
  kPaused = 1,
  kFinished = 2,
  // Ended with no outcome: it was not durable and its lease ran out, or its pause expired.
  kAbandoned = 3,
};

struct Run {
  Key key;
  std::string agent_id;
  std::string request_id;
  std::string session_id;
  RunState state = RunState::kRunning;
  bool durable = false;
  bool cancel_requested = false;
  // Of the journal; zero while it is empty.
  int64_t last_sequence = 0;
  // While paused, what it waits for.
  std::string interaction_id;
  // Once finished. Lists leave it out.
  std::string outcome;
  Time created;
  Time updated;
};

// The right to write to a running run. It ends with a pause, a finish or a release, or when it has
// run out and another process has acted on that. Keep it as it was given.
struct Lease {
  Key run;
  std::string session_id;
  int64_t row = 0;
  int64_t epoch = 0;
};

// What a model should see of a conversation.
struct Window {
  // Stands for every message before `messages`. Empty if there was no compaction.
  std::string summary;
  // Sequences count the conversation's messages, without gaps.
  std::vector<Entry> messages;
};

// One atomic write to a run. Set at most one of `pause`, `outcome` and `release`.
struct Change {
  struct Pause {
    std::string interaction_id;
    std::string data;
  };
  struct Compaction {
    // The sequence of the last message that the summary stands for.
    int64_t through = 0;
    std::string summary;
  };

  // Sequences may skip numbers, but each must exceed all before it.
  std::vector<Entry> journal;
  // Appended to the run's conversation. `compaction` applies after that.
  std::vector<std::string> messages;
  std::optional<Compaction> compaction;
  // Pauses the run, which keeps its conversation locked.
  std::optional<Pause> pause;
  // Finishes the run and frees its conversation.
  std::optional<std::string> outcome;
  // Lets the lease run out now, so that another process can take a durable run over at once.
  bool release = false;
};

struct NewRun {
  Key key;
  std::string agent_id;
  // Optional, and unique within the tenant.
  std::string request_id;
  // Tells a repeat of the request from another request with the same `request_id`.
  std::string fingerprint;
  // Optional: the conversation to lock.
  std::string session_id;
  // Whether TakeOver offers the run when its lease runs out, rather than abandoning it.
  bool durable = false;
  std::string header;
  // Applied in the same transaction: a run that is first stored when it pauses needs one write.
  Change change;
};

struct Created {
  Run run;
  // Missing if `request_id` was known: `run` is then the earlier run, and nothing was written.
  std::optional<Lease> lease;
  // The conversation, read under its lock and before `change`.
  Window window;
};

struct LoadedRun {
  Run run;
  std::string header;
  std::vector<Entry> journal;
};

struct RunFilter {
  std::string tenant;
  // Each of these matches every run when it is empty.
  std::string agent_id;
  std::string session_id;
  std::optional<RunState> state;
};

struct Renewal {
  // Leases that have ended. Stop those runs, unless you ended the lease yourself.
  std::vector<Lease> lost;
  // Still held, but someone asked to cancel the run.
  std::vector<Lease> cancelled;
};

struct Interaction {
  Key key;
  std::string run_id;
  std::string agent_id;
  std::string session_id;
  std::string data;
  // False once it was resumed, or its run was cancelled or expired.
  bool pending = false;
  Time created;
};

struct Conversation {
  Key key;
  int64_t message_count = 0;
  // Lists leave the summary out.
  std::string summary;
  int64_t summary_through = 0;
  Time created;
  Time updated;
};

struct Transcript {
  Conversation conversation;
  // Oldest first, compacted ones included.
  Page<Entry> messages;
};

// How long things are kept after their last change. Unset means for ever.
struct Retention {
  std::optional<Duration> finished_runs;
  // A conversation that a running or paused run holds is always kept.
  std::optional<Duration> idle_conversations;
  // The run of an older interaction is abandoned.
  std::optional<Duration> pending_interactions;
};

}  // namespace store

// Keeps runs, interactions and conversations for any number of processes. Payloads are opaque
// bytes. Safe to share between threads; calls do their work on the store's own.
//
// Every call is one transaction, and a write is on disk before its callback runs. Dropping a
// Pending drops only the callback: the write still happens. Create and Commit calls of one process
// for one run, or one conversation, are applied in the order made.
//
// NotFound covers what belongs to another tenant. Unavailable means that the database is down,
// locked or full; the write may have happened even so, if the connection broke while committing.
class Store {
 public:
  // Waits for the calls already made.
  virtual ~Store() = default;

  // How long a lease lasts from when it is given or renewed. Renew at a third of this.
  virtual Duration lease_time() const = 0;

  // Stores a running run and locks its conversation, or finds the run of the same `request_id`.
  // AlreadyExists: that run has another fingerprint. FailedPrecondition: another run, which the
  // message names, holds the conversation.
  virtual Pending Create(Loop& loop, store::NewRun run, store::Done<store::Created> done) = 0;

  // Aborted: the lease is lost, and nothing was written. After Unavailable, send the same change
  // again: a repeat of the last change succeeds without being applied twice. So wait for one
  // Commit to succeed before making the next. The result says whether the run was asked to cancel.
  virtual Pending Commit(Loop& loop, store::Lease lease, store::Change change,
                         store::Done<bool> done) = 0;

  // Extends leases, as Commit does. One that is left out runs out, so a forgotten run is never held
  // for ever.
  virtual Pending Renew(Loop& loop, std::vector<store::Lease> leases,
                        store::Done<store::Renewal> done) = 0;

  // Leases up to `limit` durable runs, of any tenant, whose leases have run out, and abandons such
  // runs that are not durable. It creates no database where there is none, so it may be polled.
  // Renew first: after an outage, your own leases have run out too.
  virtual Pending TakeOver(Loop& loop, uint32_t limit,
                           store::Done<std::vector<store::Lease>> done) = 0;

  // A paused run finishes at once with `outcome`. A running one is flagged for its owner, who
  // finishes it. An ended one stays as it is. Gives the run as it is afterwards.
  virtual Pending Cancel(Loop& loop, store::Key run, std::string outcome,
                         store::Done<store::Run> done) = 0;

  virtual Pending GetRun(Loop& loop, store::Key run, store::Done<store::Run> done) = 0;
  // The run with the entries whose sequence exceeds `after`. The header comes if `after` is zero.
  virtual Pending LoadRun(Loop& loop, store::Key run, int64_t after,
                          store::Done<store::LoadedRun> done) = 0;
  // Newest first.
  virtual Pending ListRuns(Loop& loop, store::RunFilter filter, store::Paging paging,
                           store::Done<store::Page<store::Run>> done) = 0;

  virtual Pending GetInteraction(Loop& loop, store::Key interaction,
                                 store::Done<store::Interaction> done) = 0;
  // The pending ones, oldest first.
  virtual Pending ListInteractions(Loop& loop, std::string tenant, store::Paging paging,
                                   store::Done<store::Page<store::Interaction>> done) = 0;
  // Makes the paused run running again and journals `decisions`. Exactly one claim succeeds. The
  // others are FailedPrecondition, which says whether it was resumed, cancelled or expired.
  // `make_durable` makes the run durable from here on.
  virtual Pending Claim(Loop& loop, store::Key interaction, store::Entry decisions,
                        bool make_durable, store::Done<store::Lease> done) = 0;

  // Empty for a conversation that does not exist.
  virtual Pending LoadWindow(Loop& loop, store::Key session, store::Done<store::Window> done) = 0;
  virtual Pending GetConversation(Loop& loop, store::Key session, store::Paging paging,
                                  store::Done<store::Transcript> done) = 0;
  // Newest first.
  virtual Pending ListConversations(Loop& loop, std::string tenant, store::Paging paging,
                                    store::Done<store::Page<store::Conversation>> done) = 0;
  // Deletes its runs too, since they hold copies of its messages. FailedPrecondition while a run
  // holds it. The result says whether there was such a conversation.
  virtual Pending DeleteConversation(Loop& loop, store::Key session, store::Done<bool> done) = 0;

  // Removes a bounded batch of what is too old, for all tenants, and counts it: call again until
  // the count is zero. Like TakeOver, it creates no database.
  virtual Pending Sweep(Loop& loop, store::Retention retention, store::Done<int64_t> done) = 0;
};

}  // namespace tenon
