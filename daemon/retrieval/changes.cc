#include "daemon/retrieval/changes.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace tenon::retrieval {
namespace {

constexpr int64_t kKeptMilliseconds = int64_t{24} * 60 * 60 * 1000;
constexpr int64_t kMostWrites = 1000;

void AppendList(const std::string& list, std::vector<int64_t>& chunks) {
  for (const absl::string_view item : absl::StrSplit(list, absl::ByAnyChar("[,]"))) {
    if (int64_t chunk = 0; absl::SimpleAtoi(item, &chunk)) chunks.push_back(chunk);
  }
}

}  // namespace

void LogChanges(sql::Connection& db, const Shelf& shelf, const Changes& changes) {
  // The newest of the old rows stays, as readers of a quiet shelf are at its revision.
  db.Execute(
      "DELETE FROM tenon_changes WHERE shelf = $1 AND revision <"
      " (SELECT max(revision) FROM tenon_changes WHERE shelf = $1 AND revision < $2)",
      {shelf.serial, shelf.revision - kKeptMilliseconds});
  db.Execute("INSERT INTO tenon_changes VALUES ($1, $2, $3, $4)",
             {shelf.serial, shelf.revision, sql::List(changes.added), sql::List(changes.removed)});
}

std::optional<Changes> ChangesSince(sql::Connection& db, const Shelf& shelf, int64_t revision) {
  std::vector<sql::Row> rows = db.Query(
      "SELECT revision, added, removed FROM tenon_changes WHERE shelf = $1 AND revision >= $2"
      " ORDER BY revision LIMIT $3",
      {shelf.serial, revision, kMostWrites});
  if (rows.empty() || rows.front().Int(0) != revision || rows.back().Int(0) != shelf.revision) {
    return std::nullopt;
  }
  Changes changes;
  for (sql::Row& row : std::span(rows).subspan(1)) {
    AppendList(row.Take(1), changes.added);
    AppendList(row.Take(2), changes.removed);
  }
  std::ranges::sort(changes.removed);
  return changes;
}

}  // namespace tenon::retrieval
