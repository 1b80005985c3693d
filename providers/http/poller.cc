#include "providers/http/poller.h"

#include <sys/epoll.h>
#include <unistd.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "providers/http/socket.h"
#include "providers/io/loop.h"

namespace tenon::http {

namespace asio = boost::asio;

class Poller::Parts : public std::enable_shared_from_this<Parts> {
 public:
  Parts(Loop& loop, Callback<int, uint32_t> on_ready, absl::AnyInvocable<Duration()> rest)
      : loop_(loop),
        alarm_(loop.io()),
        on_ready_(std::move(on_ready)),
        longest_rest_(std::move(rest)) {}

  ~Parts() {
    alarm_.release();
    if (set_ >= 0) close(set_);
  }

  bool Watch(int socket, uint32_t events) {
    if (set_ < 0) {
      set_ = epoll_create1(EPOLL_CLOEXEC);
      if (set_ < 0) return false;
      Wait();
    }
    parked_.erase(socket);
    if (events == 0) {
      if (muted_.erase(socket) > 0) SetLowWater(socket, 1);
      if (watched_.erase(socket) > 0) epoll_ctl(set_, EPOLL_CTL_DEL, socket, nullptr);
      return true;
    }
    const bool is_new = watched_.insert_or_assign(socket, Watched{events}).second;
    return Control(is_new ? EPOLL_CTL_ADD : EPOLL_CTL_MOD, socket, events);
  }

  void Mute(int socket, int bytes) {
    if (watched_.contains(socket) && muted_.insert(socket).second) SetLowWater(socket, bytes);
  }

 private:
  struct Watched {
    uint32_t events = 0;
    int times_writable = 0;
    uint64_t bytes_written = 0;
  };

  bool Control(int change, int socket, uint32_t events) const {
    epoll_event event{.events = events, .data = {.fd = socket}};
    return epoll_ctl(set_, change, socket, &event) == 0;
  }

  // libcurl 7.88 asks to write even while HTTP/2's flow control forbids it, which would spin for a
  // round trip. So a socket that took no bytes waits for something to read, or for a short while.
  void ParkIfStalled(int socket) {
    const auto found = watched_.find(socket);
    if (found == watched_.end() || found->second.times_writable++ == 0) return;
    const uint64_t written = BytesWritten(socket);
    if (std::exchange(found->second.bytes_written, written) != written) return;
    Control(EPOLL_CTL_MOD, socket, found->second.events & ~EPOLLOUT);
    parked_[socket] =
        loop_.After(std::chrono::milliseconds(20), [this, socket] { Unpark(socket); });
  }

  void Unpark(int socket) {
    if (parked_.erase(socket) > 0) Control(EPOLL_CTL_MOD, socket, watched_.at(socket).events);
  }

  void Wait() {
    boost::system::error_code refusal;
    if (!alarm_.is_open()) alarm_.assign(set_, refusal);
    if (refusal) return Rest(std::chrono::milliseconds(10));
    alarm_.async_wait(asio::posix::descriptor_base::wait_read,
                      [weak = weak_from_this()](boost::system::error_code) {
                        if (const std::shared_ptr<Parts> self = weak.lock()) self->OnAlarm();
                      });
  }

  void OnAlarm() {
    const Duration quiet = Loop::Now() - last_look_;
    Look();
    last_look_ = Loop::Now();
    if (const Duration rest = longest_rest_(); quiet < rest || !muted_.empty()) return Rest(rest);
    Wait();
  }

  void Rest(Duration rest) {
    // Asio wakes for a descriptor that it holds, even when nothing waits on it.
    alarm_.release();
    next_look_ = loop_.At(last_look_ + rest, [this] {
      last_look_ = Loop::Now();
      Drain(0);
    });
  }

  // libcurl reads one buffer or TLS record for each event, so it takes several looks to catch up.
  void Drain(int looks) {
    constexpr int kLooksBeforeOtherWork = 8;
    // Here and not after a rest, since none comes while some socket is always ready.
    for (const int socket : std::exchange(muted_, {})) SetLowWater(socket, 1);
    while (Look()) {
      if (++looks % kLooksBeforeOtherWork != 0) continue;
      next_look_ = loop_.Soon([this, looks] { Drain(looks); });
      return;
    }
    const Duration rest = longest_rest_();
    if ((looks > 0 && rest > Duration::zero()) || !muted_.empty()) return Rest(rest);
    Wait();
  }

  // Whether any socket was ready.
  bool Look() {
    std::array<epoll_event, 256> events;
    const int count = epoll_wait(set_, events.data(), events.size(), 0);
    for (int i = 0; i < count; ++i) {
      const int socket = events[i].data.fd;
      on_ready_(socket, events[i].events);
      events[i].events == EPOLLOUT ? ParkIfStalled(socket) : Unpark(socket);
    }
    return count > 0;
  }

  Loop& loop_;
  int set_ = -1;
  absl::flat_hash_map<int, Watched> watched_;
  absl::flat_hash_map<int, Pending> parked_;
  absl::flat_hash_set<int> muted_;
  asio::posix::stream_descriptor alarm_;  // borrows set_, except during a rest
  Instant last_look_;
  Pending next_look_;
  Callback<int, uint32_t> on_ready_;
  absl::AnyInvocable<Duration()> longest_rest_;
};

Poller::Poller(Loop& loop, Callback<int, uint32_t> on_ready, absl::AnyInvocable<Duration()> rest)
    : parts_(std::make_shared<Parts>(loop, std::move(on_ready), std::move(rest))) {}

Poller::~Poller() = default;

bool Poller::Watch(int socket, uint32_t events) { return parts_->Watch(socket, events); }

void Poller::Mute(int socket, int bytes) { parts_->Mute(socket, bytes); }

}  // namespace tenon::http
