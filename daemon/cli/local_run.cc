#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

#include "daemon/cli/call.h"
#include "daemon/cli/signals.h"
#include "daemon/engine/engine.h"

namespace tenon::cli {
namespace {

// Carries events to the main thread, which may block on its output while the worker may not.
class Inbox : public RunObserver {
 public:
  void OnEvents(std::vector<v1::RunEvent> events, bool last) override {
    const std::lock_guard lock(mutex_);
    for (v1::RunEvent& event : events) events_.push_back(std::move(event));
    closed_ = last;
    changed_.notify_one();
  }

  // Waits for more events. Empty once the last has been taken.
  std::vector<v1::RunEvent> Take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_ || !events_.empty(); });
    return std::exchange(events_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<v1::RunEvent> events_;
  bool closed_ = false;
};

}  // namespace

void RunLocally(Engine& engine, v1::RunRequest request, Instant deadline, RunPrinter& printer) {
  const auto inbox = std::make_shared<Inbox>();
  const std::shared_ptr<RunHandle> run = engine.Start(
      std::move(request), {.deadline = deadline, .stream = printer.wants_every_event()}, inbox);
  const OnStopSignal signals([&run] { run->Cancel(); });
  for (std::vector<v1::RunEvent> events; !(events = inbox->Take()).empty();) {
    for (v1::RunEvent& event : events) {
      if (!printer.Show(std::move(event))) run->Cancel();
    }
  }
}

}  // namespace tenon::cli
