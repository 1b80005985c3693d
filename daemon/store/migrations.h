#pragma once

#include "absl/status/status.h"
#include "daemon/store/connection.h"

namespace tenon::sql {

// Brings the tables of a new connection's database up to this release's version, in one
// transaction. A database of a later version is FailedPrecondition, and is left as it was.
absl::Status Migrate(Connection& db);

// Waits, inside a write transaction, until no other process is changing the tables.
void LockSchema(Connection& db);

}  // namespace tenon::sql
