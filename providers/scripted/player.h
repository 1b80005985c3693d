#pragma once

#include <cstdint>

#include "providers/limiter/limiter.h"
#include "providers/scripted/script.h"
#include "runtime/base/pending.h"
#include "runtime/contracts/model.h"

namespace tenon::scripted {

// Model::Call from a script: streams the step at `sequence` in small deltas, or fails if there is
// none. `limiter` and `listener` must outlive the result.
Pending Play(Loop& loop, const Script& script, uint32_t sequence, Limiter& limiter,
             ModelListener& listener);

}  // namespace tenon::scripted
