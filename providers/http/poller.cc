#include "providers/http/poller.h"

#include <sys/epoll.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "providers/io/loop.h"

namespace tenon::http {

namespace asio = boost::asio;

class Poller::Parts : public std::enable_shared_from_this<Parts> {
 public:
  Parts(Loop& loop, Callback<int, uint32_t> on_ready, Callback<> on_batch_end)
      : set_(loop.io()), on_ready_(std::move(on_ready)), on_batch_end_(std::move(on_batch_end)) {}

  bool Watch(int socket, uint32_t events) {
    if (!set_.is_open() && !Open()) return false;
    if (events == 0) {
      if (watched_.erase(socket) > 0)
        epoll_ctl(set_.native_handle(), EPOLL_CTL_DEL, socket, nullptr);
      return true;
    }
    epoll_event event{.events = events, .data = {.fd = socket}};
    const int change = watched_.insert(socket).second ? EPOLL_CTL_ADD : EPOLL_CTL_MOD;
    return epoll_ctl(set_.native_handle(), change, socket, &event) == 0;
  }

 private:
  bool Open() {
    boost::system::error_code error;
    set_.assign(epoll_create1(EPOLL_CLOEXEC), error);
    if (error) return false;
    Wait();
    return true;
  }

  void Wait() {
    set_.async_wait(asio::posix::descriptor_base::wait_read,
                    [weak = weak_from_this()](boost::system::error_code error) {
                      const std::shared_ptr<Parts> self = weak.lock();
                      if (error || !self) return;
                      self->Report();
                      self->Wait();
                    });
  }

  void Report() {
    std::array<epoll_event, 256> events;
    const int count = epoll_wait(set_.native_handle(), events.data(), events.size(), 0);
    for (int i = 0; i < count; ++i) on_ready_(events[i].data.fd, events[i].events);
    on_batch_end_();
  }

  asio::posix::stream_descriptor set_;
  absl::flat_hash_set<int> watched_;
  Callback<int, uint32_t> on_ready_;
  Callback<> on_batch_end_;
};

Poller::Poller(Loop& loop, Callback<int, uint32_t> on_ready, Callback<> on_batch_end)
    : parts_(std::make_shared<Parts>(loop, std::move(on_ready), std::move(on_batch_end))) {}

Poller::~Poller() = default;

bool Poller::Watch(int socket, uint32_t events) { return parts_->Watch(socket, events); }

}  // namespace tenon::http
