#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "providers/io/loop.h"
#include "runtime/contracts/store.h"

namespace tenon {

// Does what the store needs apart from any one run: renews this process's leases, takes over the
// runs of dead replicas, and removes what is too old. Safe to share between threads. Its timers
// live on one loop, which must have stopped before it is destroyed.
class Keeper {
 public:
  enum class Signal { kCancelled, kLost };

  Keeper(Loop& loop, std::shared_ptr<Store> store) : loop_(loop), store_(std::move(store)) {}

  Store& store() const { return *store_; }

  // Renews a lease for as long as the result lives. `signal` is called at most once, on `loop`.
  Pending Hold(Loop& loop, store::Lease lease, Callback<Signal> signal);

  // Tells a run at once that it was cancelled, if this process has it. Others hear when they renew.
  void SignalCancel(const store::Key& run);

  // Begins to look for orphaned runs, which `adopt` gets on the keeper's loop, and to sweep.
  void StartDuties(store::Retention retention, Callback<store::Lease> adopt);
  void StopDuties();

 private:
  struct Held {
    store::Lease lease;
    Callback<Signal> signal;
  };
  using HeldKey = std::tuple<std::string, std::string, int64_t>;
  class Holding;

  void ScheduleRenewal();
  void Renew();
  Pending RenewAll(Callback<bool> done);
  void LookForOrphans(Duration delay);
  void Tell(const store::Lease& lease, Signal signal);
  void TakeOver();
  void Sweep();

  Loop& loop_;
  const std::shared_ptr<Store> store_;

  std::mutex mutex_;
  std::map<HeldKey, Held> held_;
  bool renewing_ = false;

  // These belong to the loop.
  store::Retention retention_;
  Callback<store::Lease> adopt_;
  Pending renewal_;
  Pending takeover_;
  Pending sweep_;
};

}  // namespace tenon
