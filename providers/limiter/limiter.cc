#include "providers/limiter/limiter.h"

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "providers/io/loop.h"

namespace tenon {

using Verdict = std::optional<ModelFailure>;

class Limiter::Ticket : public Operation {
 public:
  Ticket(Limiter& limiter, Loop::Handoff<Verdict> handoff)
      : limiter_(limiter), handoff_(std::move(handoff)) {
    const std::lock_guard lock(limiter_.mutex_);
    if (limiter_.taken_ < limiter_.places_) {
      ++limiter_.taken_;
      Admit();
    } else if (limiter_.queue_.size() < limiter_.max_queue_) {
      state_ = State::kWaiting;
      position_ = limiter_.queue_.insert(limiter_.queue_.end(), this);
    } else {
      handoff_.deliver(ModelFailure{
          .kind = ModelFailure::Kind::kOverloaded,
          .message = absl::StrCat("the provider's queue is full (max_concurrency ",
                                  limiter_.places_, ", max_queue ", limiter_.max_queue_, ")"),
          .code = "queue_full"});
    }
  }

  ~Ticket() override {
    const std::lock_guard lock(limiter_.mutex_);
    if (state_ == State::kWaiting) limiter_.queue_.erase(position_);
    if (state_ != State::kHolding) return;
    if (limiter_.queue_.empty()) {
      --limiter_.taken_;
    } else {
      limiter_.queue_.front()->Admit();
      limiter_.queue_.pop_front();
    }
  }

 private:
  enum class State : uint8_t { kRefused, kWaiting, kHolding };

  // On any thread, under the limiter's lock. Delivery only posts to the ticket's loop.
  void Admit() {
    state_ = State::kHolding;
    handoff_.deliver(std::nullopt);
  }

  Limiter& limiter_;
  Loop::Handoff<Verdict> handoff_;
  State state_ = State::kRefused;
  std::list<Ticket*>::iterator position_;
};

Pending Limiter::Enter(Loop& loop, Callback<Verdict> entered) {
  if (places_ == 0) {
    return loop.Soon([entered = std::move(entered)]() mutable { entered(std::nullopt); });
  }
  return std::make_unique<Ticket>(*this, loop.Expect<Verdict>(std::move(entered)));
}

}  // namespace tenon
