#pragma once

#include <cstdint>
#include <list>
#include <mutex>
#include <optional>

#include "runtime/base/pending.h"
#include "runtime/contracts/model.h"

namespace tenon {

// Bounds one provider's requests in flight, and the queue behind them, over all workers.
class Limiter {
 public:
  // Zero `places` means no limit.
  Limiter(uint32_t places, uint32_t max_queue) : places_(places), max_queue_(max_queue) {}

  // Calls `entered` with nothing once the request may go, first come first served, or with the
  // failure if the queue is full. The result holds the place until it is destroyed, and must not
  // outlive the limiter.
  Pending Enter(Loop& loop, Callback<std::optional<ModelFailure>> entered);

 private:
  class Ticket;

  const uint32_t places_;
  const uint32_t max_queue_;
  std::mutex mutex_;
  uint32_t taken_ = 0;
  std::list<Ticket*> queue_;
};

}  // namespace tenon
