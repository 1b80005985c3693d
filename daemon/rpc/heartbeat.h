#pragma once

#include <memory>

namespace tenon::rpc {

// Keeps gRPC's callback threads awake for as long as any result is held. Each of them sleeps for
// 100 ms whenever it has had no event for a second, so a request, or the answer of a slow tool,
// would otherwise wait that long in a quiet daemon.
[[nodiscard]] std::shared_ptr<void> KeepAwake();

}  // namespace tenon::rpc
