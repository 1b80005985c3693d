#pragma once

#include <cstdint>
#include <memory>

#include "runtime/base/pending.h"

namespace tenon::http {

// Reports, on a loop, which of the sockets that libcurl owns are ready. It is level-triggered, as
// libcurl needs; Asio would make a system call for each event to provide that.
class Poller {
 public:
  // `on_ready` gets a socket and its EPOLL* bits. `on_batch_end` follows each group of them.
  Poller(Loop& loop, Callback<int, uint32_t> on_ready, Callback<> on_batch_end);
  ~Poller();

  // Replaces the EPOLL* bits that `socket` is watched for; 0 forgets it. False if the system
  // refuses.
  bool Watch(int socket, uint32_t events);

 private:
  class Parts;
  std::shared_ptr<Parts> parts_;
};

}  // namespace tenon::http
