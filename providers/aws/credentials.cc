#include "providers/aws/credentials.h"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "providers/aws/profile.h"
#include "providers/aws/sources.h"
#include "providers/env/variable.h"
#include "providers/io/loop.h"

namespace tenon::aws {
namespace {

// Keys in a file state no expiry, yet other programs rotate them.
constexpr absl::Duration kStaticLifetime = absl::Minutes(2);
constexpr absl::Duration kRenewAhead = absl::Minutes(10);
// Allows for a slow request and for clocks that differ.
constexpr absl::Duration kExpiryMargin = absl::Seconds(30);
constexpr absl::Duration kPauseAfterFailure = absl::Seconds(10);

}  // namespace

Environment Environment::OfProcess() { return {.variable = Variable, .now = absl::Now}; }

std::string FindRegion(const Environment& environment) {
  for (const char* name : {"AWS_REGION", "AWS_DEFAULT_REGION"}) {
    if (std::string region = environment.variable(name); !region.empty()) return region;
  }
  return Profile::Load(environment)["region"];
}

// At most one renewal runs at a time. Callers wait for it only when nothing usable is cached.
class CredentialCache::State : public std::enable_shared_from_this<State> {
 public:
  using Result = absl::StatusOr<Credentials>;

  State(std::string region, Environment environment)
      : region_(std::move(region)), environment_(std::move(environment)) {}

  Pending Get(Loop& loop, Callback<Result> done) {
    const absl::Time now = environment_.now();
    const std::lock_guard lock(mutex_);
    const bool usable = now < usable_until_;
    if ((!usable || now >= renew_at_) && !std::exchange(renewing_, true)) {
      // Offloaded work runs even though its Pending is dropped.
      loop.Offload([self = shared_from_this()] { return self->Renew(); }, [](bool) {});
    }
    if (usable) {
      return loop.Soon([done = std::move(done), credentials = cached_]() mutable {
        done(std::move(credentials));
      });
    }
    Loop::Handoff<Result> handoff = loop.Expect<Result>(std::move(done));
    waiters_.push_back(std::move(handoff.deliver));
    return std::move(handoff.pending);
  }

 private:
  bool Renew() {
    const Result result = LoadCredentials(environment_, region_);
    for (Callback<Result>& waiter : Record(result)) waiter(result);
    return result.ok();
  }

  std::vector<Callback<Result>> Record(const Result& result) {
    const absl::Time now = environment_.now();
    const std::lock_guard lock(mutex_);
    renewing_ = false;
    if (result.ok()) {
      cached_ = *result;
      const absl::Time expiry =
          cached_.expiry == absl::InfiniteFuture() ? now + kStaticLifetime : cached_.expiry;
      usable_until_ = expiry - kExpiryMargin;
      renew_at_ = expiry - std::min(kRenewAhead, (expiry - now) / 2);
    } else {
      renew_at_ = now + kPauseAfterFailure;
    }
    return std::exchange(waiters_, {});
  }

  const std::string region_;
  const Environment environment_;

  std::mutex mutex_;
  Credentials cached_;
  absl::Time usable_until_ = absl::InfinitePast();
  absl::Time renew_at_ = absl::InfinitePast();
  bool renewing_ = false;
  std::vector<Callback<Result>> waiters_;
};

CredentialCache::CredentialCache(std::string region, Environment environment)
    : state_(std::make_shared<State>(std::move(region), std::move(environment))) {}

Pending CredentialCache::Get(Loop& loop, Callback<absl::StatusOr<Credentials>> done) const {
  return state_->Get(loop, std::move(done));
}

}  // namespace tenon::aws
