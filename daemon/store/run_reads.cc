#include "daemon/store/rows.h"
#include "daemon/store/tables.h"

namespace tenon::store {
namespace {

// The outcome may follow these.
constexpr absl::string_view kSelect =
    "SELECT serial, tenant, id, agent_id, request_id, session_id, state, durable,"
    " cancel_requested, last_sequence, interaction_id, created, updated";

Run ReadRun(sql::Row& row) {
  return {.key = {row.Take(1), row.Take(2)},
          .agent_id = row.Take(3),
          .request_id = row.Take(4),
          .session_id = row.Take(5),
          .state = static_cast<RunState>(row.Int(6)),
          .durable = row.Int(7) != 0,
          .cancel_requested = row.Int(8) != 0,
          .last_sequence = row.Int(9),
          .interaction_id = row.Take(10),
          .outcome = row.Take(13),
          .created = TimeAt(row.Int(11)),
          .updated = TimeAt(row.Int(12))};
}

sql::Row Find(sql::Connection& db, const Key& key) {
  return db.One(absl::StrCat(kSelect, ", outcome FROM tenon_runs WHERE tenant = $1 AND id = $2"),
                {key.tenant, key.id});
}

}  // namespace

absl::StatusOr<Run> GetRun(sql::Connection& db, const Key& key) {
  sql::Row row = Find(db, key);
  if (!row) return NotFound("run", key);
  return ReadRun(row);
}

absl::StatusOr<LoadedRun> LoadRun(sql::Connection& db, const Key& key, int64_t after) {
  sql::Row row = Find(db, key);
  if (!row) return NotFound("run", key);
  LoadedRun loaded{.run = ReadRun(row)};
  loaded.journal = ReadEntries(db.Query(
      "SELECT sequence, data FROM tenon_journal WHERE run = $1 AND sequence > $2 ORDER BY sequence",
      {row.Int(0), after > 0 ? after : -1}));
  if (after <= 0 && !loaded.journal.empty()) {
    loaded.header = std::move(loaded.journal.front().data);
    loaded.journal.erase(loaded.journal.begin());
  }
  return loaded;
}

absl::StatusOr<Page<Run>> ListRuns(sql::Connection& db, const RunFilter& filter,
                                   const Paging& paging) {
  const std::string sql = absl::StrCat(
      kSelect, " FROM tenon_runs WHERE tenant = $1 AND serial < $2",
      filter.session_id.empty() ? "" : " AND session_id = $3 AND length(session_id) > 0",
      " AND (length($4) = 0 OR agent_id = $4) AND ($5 < 0 OR state = $5)"
      " ORDER BY serial DESC LIMIT $6");
  const int64_t state = filter.state ? static_cast<int64_t>(*filter.state) : -1;
  return ReadPage(paging, kLastSerial, ReadRun, [&](int64_t beyond, int64_t limit) {
    return db.Query(sql, {filter.tenant, beyond, filter.session_id, filter.agent_id, state, limit});
  });
}

}  // namespace tenon::store
