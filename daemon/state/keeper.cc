#include "daemon/state/keeper.h"

#include <algorithm>
#include <utility>

namespace tenon {

class Keeper::Holding : public Operation {
 public:
  Holding(Keeper& keeper, HeldKey key, Pending signal)
      : keeper_(keeper), key_(std::move(key)), signal_(std::move(signal)) {}
  ~Holding() override {
    const std::lock_guard lock(keeper_.mutex_);
    keeper_.held_.erase(key_);
  }

 private:
  Keeper& keeper_;
  const HeldKey key_;
  const Pending signal_;
};

Pending Keeper::Hold(Loop& loop, store::Lease lease, Callback<Signal> signal) {
  auto [pending, deliver] = loop.Expect<Signal>(std::move(signal));
  HeldKey key{lease.run.tenant, lease.run.id, lease.epoch};
  const std::lock_guard lock(mutex_);
  held_[key] = {std::move(lease), std::move(deliver)};
  if (!std::exchange(renewing_, true)) loop_.Post([this] { ScheduleRenewal(); });
  return std::make_unique<Holding>(*this, std::move(key), std::move(pending));
}

void Keeper::ScheduleRenewal() {
  // Renewal also brings word of cancellations, so it is more frequent than a lease needs.
  const Duration period = std::min<Duration>(store_->lease_time() / 3, std::chrono::seconds(1));
  renewal_ = loop_.After(period, [this] { Renew(); });
}

void Keeper::Renew() {
  {
    const std::lock_guard lock(mutex_);
    renewing_ = !held_.empty();
    if (!renewing_) return;
  }
  renewal_ = RenewAll([this](bool) { ScheduleRenewal(); });
}

Pending Keeper::RenewAll(Callback<bool> done) {
  std::vector<store::Lease> leases;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [key, held] : held_) leases.push_back(held.lease);
  }
  if (leases.empty()) return loop_.Soon([done = std::move(done)]() mutable { done(true); });
  return store_->Renew(
      loop_, std::move(leases),
      [this, done = std::move(done)](absl::StatusOr<store::Renewal> renewal) mutable {
        if (renewal.ok()) {
          for (const store::Lease& lease : renewal->lost) Tell(lease, Signal::kLost);
          for (const store::Lease& lease : renewal->cancelled) Tell(lease, Signal::kCancelled);
        }
        done(renewal.ok());
      });
}

void Keeper::Tell(const store::Lease& lease, Signal signal) {
  const std::lock_guard lock(mutex_);
  const auto found = held_.find({lease.run.tenant, lease.run.id, lease.epoch});
  if (found == held_.end() || !found->second.signal) return;
  std::exchange(found->second.signal, nullptr)(signal);
}

void Keeper::SignalCancel(const store::Key& run) {
  store::Lease lease;
  {
    const std::lock_guard lock(mutex_);
    auto newest = held_.upper_bound({run.tenant, run.id, INT64_MAX});
    if (newest == held_.begin()) return;
    lease = (--newest)->second.lease;
  }
  if (lease.run.tenant == run.tenant && lease.run.id == run.id) Tell(lease, Signal::kCancelled);
}

void Keeper::StartDuties(store::Retention retention, Callback<store::Lease> adopt) {
  loop_.Post([this, retention, adopt = std::move(adopt)]() mutable {
    retention_ = retention;
    adopt_ = std::move(adopt);
    TakeOver();
    if (retention.finished_runs || retention.idle_conversations || retention.pending_interactions) {
      Sweep();
    }
  });
}

void Keeper::StopDuties() {
  loop_.Post([this] {
    takeover_.reset();
    sweep_.reset();
  });
}

// After an outage this process's own leases have run out too, and must not pass for orphans.
void Keeper::LookForOrphans(Duration delay) {
  takeover_ = loop_.After(delay, [this] {
    takeover_ = RenewAll(
        [this](bool renewed) { renewed ? TakeOver() : LookForOrphans(store_->lease_time() / 3); });
  });
}

void Keeper::TakeOver() {
  static constexpr uint32_t kBatch = 64;
  takeover_ =
      store_->TakeOver(loop_, kBatch, [this](absl::StatusOr<std::vector<store::Lease>> leases) {
        const bool more = leases.ok() && leases->size() == kBatch;
        if (leases.ok()) {
          for (store::Lease& lease : *leases) adopt_(std::move(lease));
        }
        LookForOrphans(more ? Duration::zero() : store_->lease_time() / 3);
      });
}

void Keeper::Sweep() {
  sweep_ = store_->Sweep(loop_, retention_, [this](const absl::StatusOr<int64_t>& removed) {
    const bool more = removed.value_or(0) > 0;
    sweep_ = loop_.After(more ? Duration::zero() : 4 * store_->lease_time(), [this] { Sweep(); });
  });
}

}  // namespace tenon
