#pragma once

#include <vector>

#include "providers/io/loop.h"
#include "runtime/contracts/store.h"
#include "tenon/v1/event.pb.h"

namespace tenon {

struct Watcher {
  // Whether to show a run at all.
  absl::AnyInvocable<bool(const store::Run&)> may_see;
  // Whether to wait before reading more.
  absl::AnyInvocable<bool()> congested;
  Callback<std::vector<v1::RunEvent>, bool /*last*/> on_events;
  Callback<absl::Status> on_failure;
};

// Follows a stored run through its journal, whichever replica drives it, from the event after
// `after` until the run has ended or is paused. Its last event comes even if it is not after
// `after`.
Pending Watch(Loop& loop, Store& store, store::Key run, uint64_t after, Watcher watcher);

}  // namespace tenon
