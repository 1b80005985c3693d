#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/run/answer.h"
#include "runtime/stream/answer_watcher.h"

namespace tenon {

// Follows a structured answer while it streams, and says when reading on is pointless.
class ReplyMonitor {
 public:
  // How much more of a doomed answer is read, so that a short one gives all its faults and its
  // usage.
  static constexpr size_t kGraceBytes = 1024;
  // Constrained decoding can trap a model in white space, which JSON allows without end.
  static constexpr size_t kMaxBlankBytes = 16 * 1024;

  ReplyMonitor(const WireSchema& wire, bool stop_doomed, bool want_parts);

  // Takes more of the answer, in whole characters. A rejection means that the request should be
  // cancelled.
  std::optional<Rejection> Feed(std::string_view text);

  std::vector<AnswerPart> TakeParts();

  // What was fed, if doomed answers are stopped.
  const std::string& text() const { return text_; }

 private:
  const bool stop_doomed_;
  std::optional<AnswerWatcher> watcher_;
  std::string text_;
  size_t blank_bytes_ = 0;
  size_t doomed_bytes_ = 0;
};

}  // namespace tenon
