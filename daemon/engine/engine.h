#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "runtime/base/time.h"
#include "runtime/contracts/tool.h"
#include "tenon/v1/config.pb.h"
#include "tenon/v1/event.pb.h"
#include "tenon/v1/run.pb.h"

namespace tenon {

// One fault in a config.
struct ConfigProblem {
  // Field names, map keys and list indexes from the root, such as {"agents", "support", "model"}.
  std::vector<std::string> path;
  std::string message;
};

// Receives a run's events, on the run's worker thread. It must not block.
class RunObserver {
 public:
  virtual ~RunObserver() = default;
  // The last batch ends with the run's outcome or error.
  virtual void OnEvents(std::vector<v1::RunEvent> events, bool last) = 0;
};

struct RunOptions {
  Instant deadline = kNever;
  Metadata metadata;
  // If false, the observer gets the last event only.
  bool stream = true;
};

// Steers a run from any thread. After the run has ended, calls have no effect.
class RunHandle {
 public:
  virtual ~RunHandle() = default;
  virtual void Cancel() = 0;
};

// Performs runs on its own worker threads, for the gRPC services and the command line alike. Safe
// to share between threads. Destroying it cancels the runs that are left.
class Engine {
 public:
  // Null if the config is wrong; `problems` then has every fault. Relative paths start at `base`.
  // It dials nothing and starts no program.
  static std::unique_ptr<Engine> Create(const v1::Config& config, const std::filesystem::path& base,
                                        std::vector<ConfigProblem>& problems);

  // A bad request is reported as the run's error event.
  std::shared_ptr<RunHandle> Start(v1::RunRequest request, RunOptions options,
                                   std::shared_ptr<RunObserver> observer);
};

}  // namespace tenon
