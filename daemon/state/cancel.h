#pragma once

#include "daemon/state/keeper.h"
#include "tenon/v1/event.pb.h"

namespace tenon {

// Cancels a stored run if `allowed` says so. A paused one ends at once with `outcome`, which is
// given its place in the run's sequence; a running one is told through its lease.
Pending CancelStoredRun(Loop& loop, Keeper& keeper, store::Key run,
                        absl::AnyInvocable<absl::Status(const store::Run&)> allowed,
                        v1::RunEvent outcome, store::Done<store::Run> done);

}  // namespace tenon
