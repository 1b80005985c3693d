#include "daemon/store/rows.h"
#include "daemon/store/tables.h"

namespace tenon::store {
namespace {

constexpr absl::string_view kSelect =
    "SELECT i.serial, i.tenant, i.id, r.id, r.agent_id, r.session_id, i.data, i.state, i.created"
    " FROM tenon_interactions i JOIN tenon_runs r ON r.serial = i.run WHERE i.tenant = $1";

Interaction ReadInteraction(sql::Row& row) {
  return {.key = {row.Take(1), row.Take(2)},
          .run_id = row.Take(3),
          .agent_id = row.Take(4),
          .session_id = row.Take(5),
          .data = row.Take(6),
          .pending = row.Int(7) == 0,
          .created = TimeAt(row.Int(8))};
}

absl::Status ExplainRefusal(sql::Connection& db, const Key& key) {
  const sql::Row row = db.One("SELECT state FROM tenon_interactions WHERE tenant = $1 AND id = $2",
                              {key.tenant, key.id});
  if (!row) return NotFound("interaction", key);
  const int64_t state = row.Int(0);
  if (state == 0) return InvalidArgument("the decisions must follow the journal's last sequence");
  return absl::FailedPreconditionError(absl::StrCat("interaction ", Quoted(key.id),
                                                    state == 1   ? " was already resumed"
                                                    : state == 2 ? " was cancelled"
                                                                 : " has expired"));
}

}  // namespace

absl::StatusOr<Interaction> GetInteraction(sql::Connection& db, const Key& key) {
  sql::Row row = db.One(absl::StrCat(kSelect, " AND i.id = $2"), {key.tenant, key.id});
  if (!row) return NotFound("interaction", key);
  return ReadInteraction(row);
}

absl::StatusOr<Page<Interaction>> ListInteractions(sql::Connection& db, std::string_view tenant,
                                                   const Paging& paging) {
  return ReadPage(paging, 0, ReadInteraction, [&](int64_t beyond, int64_t limit) {
    return db.Query(
        absl::StrCat(kSelect, " AND i.state = 0 AND i.serial > $2 ORDER BY i.serial LIMIT $3"),
        {tenant, beyond, limit});
  });
}

absl::StatusOr<Lease> Claim(sql::Connection& db, Owner owner, const Key& key,
                            const Entry& decisions, bool make_durable) {
  // The run's row decides the race, as it does for cancelling and expiry. It names an interaction
  // only while it is paused.
  sql::Row run = db.One(
      "UPDATE tenon_runs SET state = 0, interaction_id = NULL, owner = $3, epoch = epoch + 1,"
      " lease_expires = {now} + $4, last_sequence = $5, durable = durable | $6, updated = {now}"
      " WHERE serial = (SELECT run FROM tenon_interactions WHERE tenant = $1 AND id = $2)"
      " AND interaction_id = $2 AND last_sequence < $5 RETURNING serial, epoch, id, session_id",
      {key.tenant, key.id, owner.id, owner.lease_ms, decisions.sequence, int64_t{make_durable}});
  if (!run) return ExplainRefusal(db, key);
  db.Execute("UPDATE tenon_interactions SET state = 1 WHERE tenant = $1 AND id = $2",
             {key.tenant, key.id});
  Journal(db, run.Int(0), decisions.sequence, decisions.data);
  return Lease{{key.tenant, run.Take(2)}, run.Take(3), run.Int(0), run.Int(1)};
}

}  // namespace tenon::store
