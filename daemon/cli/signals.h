#pragma once

#include <functional>
#include <thread>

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

}  // namespace tenon::cli
