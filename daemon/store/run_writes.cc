#include "absl/hash/hash.h"
#include "daemon/store/rows.h"
#include "daemon/store/tables.h"

namespace tenon::store {
namespace {

absl::Status CheckChange(const Lease& lease, const Change& change) {
  if (int{change.pause.has_value()} + int{change.outcome.has_value()} + int{change.release} > 1) {
    return InvalidArgument("a change may only pause, finish or release a run, not several");
  }
  if (lease.session_id.empty() && (!change.messages.empty() || change.compaction)) {
    return InvalidArgument("a run without a session has no conversation to change");
  }
  int64_t last = 0;
  for (const Entry& entry : change.journal) {
    if (entry.sequence <= last) return InvalidArgument("journal sequences must rise from 1");
    last = entry.sequence;
  }
  if (!change.pause) return absl::OkStatus();
  return CheckNames({{"the interaction id", change.pause->interaction_id}});
}

// Only compared within one process, which is as far as a lease reaches.
int64_t HashOf(const Lease& lease, const Change& change) {
  size_t hash = absl::HashOf(lease.epoch, change.messages, change.outcome, change.release);
  for (const Entry& entry : change.journal) hash = absl::HashOf(hash, entry.sequence, entry.data);
  if (const auto& pause = change.pause) hash = absl::HashOf(hash, pause->interaction_id);
  if (const auto& cut = change.compaction) hash = absl::HashOf(hash, cut->through, cut->summary);
  return static_cast<int64_t>(hash);
}

void Finish(sql::Connection& db, int64_t run, std::string_view outcome) {
  db.Execute(
      "UPDATE tenon_runs SET state = 2, outcome = $2, interaction_id = NULL, updated = {now},"
      " ended = {now} WHERE serial = $1",
      {run, outcome});
}

// Writes a change to a run whose row this transaction has locked.
absl::Status Apply(sql::Connection& db, const Lease& lease, const Change& change) {
  for (const Entry& entry : change.journal) Journal(db, lease.row, entry.sequence, entry.data);
  if (!change.messages.empty() || change.compaction) {
    TENON_RETURN_IF_ERROR(Extend(db, {lease.run.tenant, lease.session_id}, change));
  }
  if (const auto& pause = change.pause) {
    db.Execute(
        "INSERT INTO tenon_interactions (tenant, id, run, created, data)"
        " VALUES ($1, $2, $3, {now}, $4)",
        {lease.run.tenant, pause->interaction_id, lease.row, pause->data});
    db.Execute("UPDATE tenon_runs SET state = 1, interaction_id = $2 WHERE serial = $1",
               {lease.row, pause->interaction_id});
  } else if (change.outcome) {
    Finish(db, lease.row, *change.outcome);
  } else if (change.release) {
    db.Execute(
        "UPDATE tenon_runs SET owner = 0, epoch = epoch + 1, lease_expires = 0"
        " WHERE serial = $1",
        {lease.row});
  }
  return absl::OkStatus();
}

// Says why a change was not applied, which is no error if it had been already.
absl::StatusOr<bool> ExplainRefusal(sql::Connection& db, const Lease& lease, const Change& change) {
  const sql::Row row = db.One(
      "SELECT epoch, state, last_change, cancel_requested, last_sequence FROM tenon_runs"
      " WHERE serial = $1",
      {lease.row});
  const bool held = row && row.Int(0) == lease.epoch && row.Int(1) == 0;
  const bool ends_lease = change.pause || change.outcome || change.release;
  if (row.Int(2) == HashOf(lease, change) && (held || ends_lease)) return row.Int(3) != 0;
  if (held) return InvalidArgument("the journal has reached sequence ", row.Int(4), " already");
  return absl::AbortedError(
      absl::StrCat("this process no longer holds the lease on run ", Quoted(lease.run.id)));
}

// Makes a newly inserted run complete.
absl::StatusOr<Created> Begin(sql::Connection& db, const NewRun& run, Lease lease) {
  Created created;
  Journal(db, lease.row, 0, run.header);
  if (!run.session_id.empty()) {
    // Touching the conversation keeps a concurrent deletion or sweep away from it.
    const Key session{run.key.tenant, run.session_id};
    TENON_RETURN_IF_ERROR(Extend(db, session, {}));
    TENON_ASSIGN_OR_RETURN(created.window, LoadWindow(db, session));
  }
  TENON_RETURN_IF_ERROR(Apply(db, lease, run.change));
  TENON_ASSIGN_OR_RETURN(created.run, GetRun(db, run.key));
  created.lease = std::move(lease);
  return created;
}

absl::StatusOr<Created> Repeat(sql::Connection& db, const NewRun& run, sql::Row earlier) {
  if (earlier.Take(1) != run.fingerprint) {
    return absl::AlreadyExistsError(absl::StrCat("request_id ", Quoted(run.request_id),
                                                 " was used before, for a different request"));
  }
  TENON_ASSIGN_OR_RETURN(Run found, GetRun(db, {run.key.tenant, earlier.Take(0)}));
  return Created{.run = std::move(found)};
}

int64_t LastSequence(const Change& change) {
  return change.journal.empty() ? 0 : change.journal.back().sequence;
}

}  // namespace

void Journal(sql::Connection& db, int64_t run, int64_t sequence, std::string_view data) {
  db.Execute("INSERT INTO tenon_journal VALUES ($1, $2, $3)", {run, sequence, data});
}

absl::StatusOr<Created> Create(sql::Connection& db, Owner owner, const NewRun& run) {
  const Key session{run.key.tenant, run.session_id};
  Lease lease{.run = run.key, .session_id = run.session_id, .epoch = 1};
  TENON_RETURN_IF_ERROR(CheckNames({{"the tenant", run.key.tenant},
                                    {"the run id", run.key.id},
                                    {"the agent id", run.agent_id},
                                    {"request_id", run.request_id},
                                    {"the session id", run.session_id}}));
  TENON_RETURN_IF_ERROR(CheckChange(lease, run.change));
  if (!session.id.empty()) AbandonLapsedHolder(db, session);
  // On PostgreSQL, the run that was in the way may end before it is looked for.
  for (int attempt = 0; attempt < 10; ++attempt) {
    lease.row =
        db.One(
              "INSERT INTO tenon_runs (tenant, id, agent_id, request_id, fingerprint, session_id,"
              " durable, owner, lease_expires, last_sequence, created, updated)"
              " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, {now} + $9, $10, {now}, {now})"
              " ON CONFLICT DO NOTHING RETURNING serial",
              {run.key.tenant, run.key.id, run.agent_id, run.request_id, run.fingerprint,
               run.session_id, int64_t{run.durable}, owner.id, owner.lease_ms,
               LastSequence(run.change)})
            .Int(0);
    if (lease.row != 0) return Begin(db, run, std::move(lease));
    if (sql::Row earlier = db.One("SELECT id, fingerprint FROM tenon_runs WHERE tenant = $1"
                                  " AND request_id = $2 AND length(request_id) > 0",
                                  {run.key.tenant, run.request_id})) {
      return Repeat(db, run, std::move(earlier));
    }
    TENON_RETURN_IF_ERROR(CheckFree(db, session));
  }
  return absl::AlreadyExistsError(absl::StrCat("run ", Quoted(run.key.id), " exists already"));
}

absl::StatusOr<bool> Commit(sql::Connection& db, Owner owner, const Lease& lease,
                            const Change& change) {
  TENON_RETURN_IF_ERROR(CheckChange(lease, change));
  const int64_t first = change.journal.empty() ? kLastSerial : change.journal.front().sequence;
  const sql::Row held = db.One(
      "UPDATE tenon_runs SET last_change = $3, updated = {now}, lease_expires = {now} + $6,"
      " last_sequence = CASE WHEN $5 > 0 THEN $5 ELSE last_sequence END"
      " WHERE serial = $1 AND epoch = $2 AND state = 0 AND last_change <> $3"
      " AND last_sequence < $4 RETURNING cancel_requested",
      {lease.row, lease.epoch, HashOf(lease, change), first, LastSequence(change), owner.lease_ms});
  if (!held) return ExplainRefusal(db, lease, change);
  TENON_RETURN_IF_ERROR(Apply(db, lease, change));
  return held.Int(0) != 0;
}

absl::StatusOr<Run> Cancel(sql::Connection& db, const Key& key, std::string_view outcome) {
  const sql::Row live = db.One(
      "UPDATE tenon_runs SET cancel_requested = 1 WHERE tenant = $1 AND id = $2 AND state < 2"
      " RETURNING serial, state",
      {key.tenant, key.id});
  if (static_cast<RunState>(live.Int(1)) == RunState::kPaused) {
    db.Execute("UPDATE tenon_interactions SET state = 2 WHERE run = $1 AND state = 0",
               {live.Int(0)});
    Finish(db, live.Int(0), outcome);
  }
  return GetRun(db, key);
}

}  // namespace tenon::store
