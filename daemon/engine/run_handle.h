#pragma once

// How the code that starts a run and the run talk to each other.

#include <string>
#include <vector>

#include "daemon/engine/caller.h"
#include "runtime/base/time.h"
#include "runtime/contracts/tool.h"
#include "tenon/v1/event.pb.h"
#include "tenon/v1/tool.pb.h"

namespace tenon {

struct RunOptions {
  Instant deadline = kNever;
  Metadata metadata;
  Caller caller;
  // If false, the observer gets the last event only.
  bool stream = true;
  // A direct completion.
  bool direct = false;
  // Tools that the caller serves through RunHandle::Answer.
  std::vector<v1::Tool> caller_tools;
};

// Receives a run's events, on the run's worker thread. It must not block.
class RunObserver {
 public:
  virtual ~RunObserver() = default;
  // The last batch ends with the run's outcome or error.
  virtual void OnEvents(std::vector<v1::RunEvent> events, bool last) = 0;
  // While this is true, the run gathers its deltas and makes no new model request.
  virtual bool Congested() const { return false; }
};

// Steers a run from any thread. After the run has ended, calls have no effect.
class RunHandle {
 public:
  virtual ~RunHandle() = default;
  virtual void Cancel() = 0;
  // The caller has gone. That cancels the run, unless it is durable.
  virtual void Leave() = 0;
  virtual void Steer(std::string text) = 0;
  // The result of a call to one of the caller's tools.
  virtual void Answer(v1::ToolResult result) = 0;
  // No more results will come.
  virtual void CloseInput() = 0;
  // Reports a message of the caller's that had no effect.
  virtual void Ignore(std::string reason) = 0;
};

}  // namespace tenon
