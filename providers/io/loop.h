#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "runtime/base/pending.h"
#include "runtime/base/time.h"

namespace boost::asio {
class io_context;
}

namespace tenon {

// A single-threaded Asio event loop. Post and Stop may be called from any thread; everything else
// belongs to the thread that calls Run. Only code that opens sockets or pipes needs Asio's headers.
class Loop {
 public:
  Loop();
  ~Loop();

  // Runs tasks until Stop is called.
  void Run();
  void Stop();

  void Post(Callback<> task);

  // Like Post and a timer, but cancellable.
  Pending Soon(Callback<> task);
  Pending At(Instant time, Callback<> task);
  Pending After(Duration delay, Callback<> task) { return At(Now() + delay, std::move(task)); }

  // Carries one result from any thread to `done` on this loop. `cancel`, if set, is called when
  // the Pending is destroyed before the result arrived. `deliver` may outlive the loop.
  template <typename T>
  struct Handoff {
    Pending pending;
    Callback<T> deliver;
  };
  template <typename T>
  Handoff<T> Expect(Callback<T> done, Callback<> cancel = nullptr) {
    auto [pending, send] = Gate(std::move(cancel));
    return {std::move(pending), [send = std::move(send), done = std::move(done)](T result) mutable {
              send([done = std::move(done), result = std::move(result)]() mutable {
                done(std::move(result));
              });
            }};
  }

  // Runs blocking `work` on a shared pool, and gives its result to `done` on this loop. Work that
  // was cancelled still runs, so it must own what it uses.
  template <typename Work, typename T = std::invoke_result_t<Work&>>
  Pending Offload(Work work, std::type_identity_t<Callback<T>> done) {
    Handoff<T> handoff = Expect<T>(std::move(done));
    RunOnPool([work = std::move(work), deliver = std::move(handoff.deliver)]() mutable {
      deliver(work());
    });
    return std::move(handoff.pending);
  }

  // This loop's one T, constructed from the loop on first use and destroyed before it.
  template <typename T>
  T& Local() {
    static const char kKey = 0;
    std::shared_ptr<void>& slot = LocalSlot(&kKey);
    if (!slot) slot = std::make_shared<T>(*this);
    return *static_cast<T*>(slot.get());
  }

  boost::asio::io_context& io();
  static Instant Now() { return std::chrono::steady_clock::now(); }

 private:
  struct Parts;

  Handoff<Callback<>> Gate(Callback<> cancel);
  static void RunOnPool(Callback<> work);
  std::shared_ptr<void>& LocalSlot(const void* key);

  std::unique_ptr<Parts> parts_;
};

}  // namespace tenon
