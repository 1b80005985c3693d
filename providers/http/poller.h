#pragma once

#include <cstdint>
#include <memory>

#include "runtime/base/pending.h"
#include "runtime/base/time.h"

namespace tenon::http {

// Reports, on a loop, which of the sockets that libcurl owns are ready. It is level-triggered, as
// libcurl needs; Asio would make a system call for each event to provide that.
//
// A wake-up costs more than the token that it delivers. So while events come close together, it
// rests between looks, and each look serves every socket that has become ready.
class Poller {
 public:
  // `on_ready` gets a socket and its EPOLL* bits. `rest` returns
  // the longest rest that is acceptable now.
  Poller(Loop& loop, Callback<int, uint32_t> on_ready, absl::AnyInvocable<Duration()> rest);
  ~Poller();

  // Replaces the EPOLL* bits that `socket` is watched for; 0 forgets it. False if the system
  // refuses.
  bool Watch(int socket, uint32_t events);

  // Until the next look, `socket` counts as readable only with `bytes` waiting. Call it from
  // `on_ready`; a rest then follows. A socket that is not watched is left alone.
  void Mute(int socket, int bytes);

 private:
  class Parts;
  std::shared_ptr<Parts> parts_;
};

}  // namespace tenon::http
