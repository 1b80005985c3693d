#pragma once

#include <string>

#include "absl/status/status.h"
#include "tenon/v1/event.pb.h"

namespace tenon {

// The kind of run error that a failure outside the state machine amounts to.
v1::ErrorKind KindOf(const absl::Status& status);

// The last event of a run that failed outside the state machine.
v1::RunEvent ErrorEvent(const absl::Status& status, const std::string& run_id = "",
                        uint64_t sequence = 1);

}  // namespace tenon
