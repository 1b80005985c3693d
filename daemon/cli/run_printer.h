#pragma once

#include <optional>

#include "daemon/cli/commands.h"
#include "daemon/cli/progress.h"
#include "tenon/v1/event.pb.h"

namespace tenon::cli {

// Shows one run: its result or its events on standard output, and the rest on standard error.
class RunPrinter {
 public:
  explicit RunPrinter(bool print_events);

  bool wants_every_event() const { return print_events_ || progress_; }

  // False once standard output has failed, when the run is of no more use.
  bool Show(v1::RunEvent event);

  bool ended() const { return exit_.has_value(); }
  Exit exit() const { return exit_.value_or(Exit::kFailed); }

 private:
  // Does nothing unless this is the last event. False if standard output failed.
  bool ShowOutcome(const v1::RunEvent& event);

  bool print_events_;
  std::optional<Progress> progress_;
  std::optional<Exit> exit_;
  bool output_failed_ = false;
};

}  // namespace tenon::cli
