#include "runtime/run/reply_monitor.h"

#include "runtime/base/text.h"

namespace tenon {

ReplyMonitor::ReplyMonitor(const WireSchema& wire, bool stop_doomed, bool want_parts)
    : stop_doomed_(stop_doomed) {
  if (stop_doomed || want_parts) watcher_.emplace(wire, want_parts);
}

std::optional<Rejection> ReplyMonitor::Feed(std::string_view text) {
  const size_t last = text.find_last_not_of(" \t\r\n");
  blank_bytes_ =
      last == std::string_view::npos ? blank_bytes_ + text.size() : text.size() - last - 1;
  if (blank_bytes_ > kMaxBlankBytes) {
    return RejectWhole(v1::OUTPUT_PHASE_TRUNCATED, "json",
                       "stopped at the limit of 16 KiB of white space in a row");
  }
  if (!watcher_) return std::nullopt;

  if (!stop_doomed_) {
    watcher_->Feed(text);
    return std::nullopt;
  }
  // One read may hold much of the answer, so the fault is located to within a slice.
  constexpr size_t kSliceBytes = 128;
  while (!text.empty() && doomed_bytes_ < kGraceBytes) {
    const std::string_view slice = Head(text, kSliceBytes);
    text.remove_prefix(slice.size());
    text_ += slice;
    watcher_->Feed(slice);
    if (watcher_->doomed()) doomed_bytes_ += slice.size();
  }
  if (doomed_bytes_ < kGraceBytes) return std::nullopt;
  Rejection rejection{v1::OUTPUT_PHASE_SCHEMA, watcher_->violations()};
  if (rejection.violations.front().keyword == "json") rejection.phase = v1::OUTPUT_PHASE_PARSE;
  return rejection;
}

std::vector<AnswerPart> ReplyMonitor::TakeParts() {
  return watcher_ ? watcher_->TakeParts() : std::vector<AnswerPart>();
}

}  // namespace tenon
