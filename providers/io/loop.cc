#include "providers/io/loop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <map>
#include <mutex>

namespace tenon {
namespace {

namespace asio = boost::asio;

// Lets other threads post to a loop that may be gone.
struct Mailbox {
  std::mutex mutex;
  Loop* loop = nullptr;
};

// Tells a queued task whether its Pending still exists. Read and written on the loop only.
class Ticket : public Operation {
 public:
  explicit Ticket(Callback<> cancel = nullptr) : cancel_(std::move(cancel)) {}
  ~Ticket() override {
    if (std::exchange(*open_, false) && cancel_) cancel_();
  }

  // A function that runs the task that it is given, unless the ticket is gone or used.
  auto Redeemer() const {
    return [open = open_](Callback<>& task) {
      if (std::exchange(*open, false)) task();
    };
  }

 private:
  std::shared_ptr<bool> open_ = std::make_shared<bool>(true);
  Callback<> cancel_;
};

struct TimerTicket : Ticket {
  TimerTicket(asio::io_context& io, Instant time) : timer(io, time) {}
  asio::steady_timer timer;
};

}  // namespace

struct Loop::Parts {
  asio::io_context io{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{io.get_executor()};
  std::shared_ptr<Mailbox> mailbox = std::make_shared<Mailbox>();
  std::map<const void*, std::shared_ptr<void>> locals;
};

Loop::Loop() : parts_(std::make_unique<Parts>()) { parts_->mailbox->loop = this; }

Loop::~Loop() {
  {
    const std::lock_guard lock(parts_->mailbox->mutex);
    parts_->mailbox->loop = nullptr;
  }
  parts_->locals.clear();
}

void Loop::Run() {
  parts_->io.run();
  parts_->io.restart();
}

void Loop::Stop() { parts_->io.stop(); }

void Loop::Post(Callback<> task) { asio::post(parts_->io, std::move(task)); }

Pending Loop::Soon(Callback<> task) {
  auto ticket = std::make_unique<Ticket>();
  asio::post(parts_->io,
             [redeem = ticket->Redeemer(), task = std::move(task)]() mutable { redeem(task); });
  return ticket;
}

Pending Loop::At(Instant time, Callback<> task) {
  auto ticket = std::make_unique<TimerTicket>(parts_->io, time);
  ticket->timer.async_wait([redeem = ticket->Redeemer(), task = std::move(task)](
                               boost::system::error_code) mutable { redeem(task); });
  return ticket;
}

Loop::Handoff<Callback<>> Loop::Gate(Callback<> cancel) {
  auto ticket = std::make_unique<Ticket>(std::move(cancel));
  auto send = [mailbox = parts_->mailbox, redeem = ticket->Redeemer()](Callback<> task) {
    const std::lock_guard lock(mailbox->mutex);
    if (mailbox->loop == nullptr) return;
    asio::post(mailbox->loop->io(), [redeem, task = std::move(task)]() mutable { redeem(task); });
  };
  return {std::move(ticket), std::move(send)};
}

void Loop::RunOnPool(Callback<> work) {
  constexpr size_t kThreads = 4;
  // Never destroyed: the process may exit while work is blocked.
  static auto* const pool = new asio::thread_pool(kThreads);
  asio::post(*pool, std::move(work));
}

std::shared_ptr<void>& Loop::LocalSlot(const void* key) { return parts_->locals[key]; }

boost::asio::io_context& Loop::io() { return parts_->io; }

}  // namespace tenon
