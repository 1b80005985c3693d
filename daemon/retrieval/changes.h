#pragma once

#include <optional>
#include <vector>

#include "daemon/retrieval/shelf.h"
#include "daemon/store/connection.h"

// A log of each shelf's recent writes, by which every process brings what it has in memory up to
// date at a cost that depends on the writes and not on the size of the shelf.
namespace tenon::retrieval {

// Chunks. One that came and went is in both.
struct Changes {
  std::vector<int64_t> added;
  std::vector<int64_t> removed;
};

// Every transaction that raises a shelf's revision must call this once.
void LogChanges(sql::Connection& db, const Shelf& shelf, const Changes& changes);

// What has changed since an earlier revision, in rising order. Nothing if that revision is too far
// back, or was undone by restoring a backup.
std::optional<Changes> ChangesSince(sql::Connection& db, const Shelf& shelf, int64_t revision);

}  // namespace tenon::retrieval
