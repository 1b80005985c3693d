#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <thread>

#include "runtime/base/time.h"

namespace tenon::cli {

// Makes a write to a closed pipe or socket, or past the limit on file size, fail where it would end
// the process. Programs that this one starts keep the default.
void SurviveBrokenPipes();

// While it exists, the first SIGINT, SIGTERM or SIGHUP calls `stop` on another thread. The same
// signal again ends the process. Only one may exist at a time.
class OnStopSignal {
 public:
  explicit OnStopSignal(std::function<void()> stop);
  ~OnStopSignal();

 private:
  std::jthread watcher_;
};

// What signals ask of the daemon. SIGHUP is caught from construction on. A process may make one,
// and then no OnStopSignal.
class DaemonSignals {
 public:
  enum class Request : uint8_t { kNone, kReload, kStop };

  DaemonSignals();

  // Catches the first SIGINT or SIGTERM too. The same signal again ends the process.
  void CatchStop();

  // Waits for a request, up to `limit` if that is set. Reloads that pile up count as one.
  Request Wait(std::optional<Duration> limit);
};

}  // namespace tenon::cli
