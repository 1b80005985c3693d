#include "absl/container/flat_hash_map.h"
#include "daemon/store/rows.h"
#include "daemon/store/tables.h"

namespace tenon::store {
namespace {

// Of each kind in one sweep, so that other writes are not kept waiting.
constexpr int64_t kSweepBatch = 200;

constexpr absl::string_view kAbandon =
    "UPDATE tenon_runs SET state = 3, interaction_id = NULL, updated = {now}, ended = {now} WHERE ";
constexpr absl::string_view kLapsed = "state = 0 AND lease_expires <= {now}";

int64_t ExpireInteractions(sql::Connection& db, Duration age) {
  const std::vector<sql::Row> runs =
      db.Query(absl::StrCat(kAbandon,
                            "serial IN (SELECT serial FROM tenon_runs WHERE state = 1"
                            " AND updated <= {now} - $1"
                            " AND serial IN (SELECT run FROM tenon_interactions WHERE state = 0)"
                            " LIMIT $2 {skip_locked}) RETURNING serial"),
               {Milliseconds(age), kSweepBatch});
  for (const sql::Row& run : runs) {
    db.Execute("UPDATE tenon_interactions SET state = 3 WHERE run = $1 AND state = 0",
               {run.Int(0)});
  }
  return std::ssize(runs);
}

}  // namespace

void AbandonLapsedHolder(sql::Connection& db, const Key& session) {
  db.Execute(absl::StrCat(kAbandon, kLapsed,
                          " AND durable + 0 = 0 AND tenant = $1 AND session_id = $2"
                          " AND length(session_id) > 0 AND state < 2"),
             {session.tenant, session.id});
}

absl::StatusOr<Renewal> Renew(sql::Connection& db, Owner owner, const std::vector<Lease>& leases) {
  std::vector<int64_t> serials;
  serials.reserve(leases.size());
  for (const Lease& lease : leases) serials.push_back(lease.row);
  absl::flat_hash_map<std::pair<int64_t, int64_t>, bool> cancel_requested;
  for (const sql::Row& row :
       db.Query("UPDATE tenon_runs SET lease_expires = {now} + $3 WHERE serial IN {list($1)}"
                " AND owner = $2 AND state = 0 RETURNING serial, epoch, cancel_requested",
                {sql::List(serials), owner.id, owner.lease_ms})) {
    cancel_requested[{row.Int(0), row.Int(1)}] = row.Int(2) != 0;
  }
  Renewal renewal;
  for (const Lease& lease : leases) {
    const auto held = cancel_requested.find({lease.row, lease.epoch});
    if (held == cancel_requested.end()) {
      renewal.lost.push_back(lease);
    } else if (held->second) {
      renewal.cancelled.push_back(lease);
    }
  }
  return renewal;
}

absl::StatusOr<std::vector<Lease>> TakeOver(sql::Connection& db, Owner owner, int64_t limit) {
  db.Execute(absl::StrCat(kAbandon, "serial IN (SELECT serial FROM tenon_runs WHERE ", kLapsed,
                          " AND durable = 0 {skip_locked})"));
  std::vector<Lease> leases;
  for (sql::Row& row :
       db.Query(absl::StrCat("UPDATE tenon_runs SET owner = $1, epoch = epoch + 1,"
                             " lease_expires = {now} + $2"
                             " WHERE serial IN (SELECT serial FROM tenon_runs WHERE ",
                             kLapsed,
                             " AND durable = 1 LIMIT $3 {skip_locked})"
                             " RETURNING tenant, id, session_id, serial, epoch"),
                {owner.id, owner.lease_ms, limit})) {
    leases.push_back({{row.Take(0), row.Take(1)}, row.Take(2), row.Int(3), row.Int(4)});
  }
  return leases;
}

absl::StatusOr<int64_t> Sweep(sql::Connection& db, const Retention& retention) {
  int64_t count = 0;
  if (const auto age = retention.finished_runs) {
    count +=
        std::ssize(db.Query("DELETE FROM tenon_runs WHERE serial IN (SELECT serial FROM tenon_runs"
                            " WHERE ended <= {now} - $1 LIMIT $2 {skip_locked}) RETURNING serial",
                            {Milliseconds(*age), kSweepBatch}));
  }
  if (const auto age = retention.idle_conversations) {
    count += std::ssize(db.Query(
        "DELETE FROM tenon_conversations WHERE serial IN (SELECT serial FROM tenon_conversations c"
        " WHERE updated <= {now} - $1 AND NOT EXISTS (SELECT 1 FROM tenon_runs"
        " WHERE tenant = c.tenant AND session_id = c.id AND length(session_id) > 0 AND state < 2)"
        " LIMIT $2 {skip_locked}) RETURNING serial",
        {Milliseconds(*age), kSweepBatch}));
  }
  if (const auto age = retention.pending_interactions) count += ExpireInteractions(db, *age);
  return count;
}

}  // namespace tenon::store
