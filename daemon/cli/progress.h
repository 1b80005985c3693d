#pragma once

#include <string>
#include <string_view>

#include "runtime/base/time.h"
#include "tenon/v1/event.pb.h"

namespace tenon::cli {

// Shows a run on standard error, which must be a terminal: a line for each step, and below them one
// that is redrawn with the end of the model's live text. The run's last event erases that one.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void Show(const v1::RunEvent& event);

 private:
  void AddLine(std::string_view text, bool warning = false);
  void AddSteps(const v1::RunEvent& event, const std::string& indent);
  void AddLiveText(std::string_view delta);
  void EraseLiveText();

  Instant start_;
  // Whether the terminal can redraw a line, and whether colours are wanted.
  bool redraws_;
  bool colours_;
  std::string live_;
};

// Such as "/total: expected an integer".
std::string Describe(const v1::Violation& violation);

}  // namespace tenon::cli
