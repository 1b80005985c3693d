#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tenon::aws {

// One message of application/vnd.amazon.eventstream. An absent header is empty.
struct Frame {
  std::string_view message_type;    // "event", "exception" or "error"
  std::string_view event_type;      // of an event, such as "chunk"
  std::string_view exception_type;  // of an exception, such as "throttlingException"
  std::string_view error_code;      // of an error
  std::string_view error_message;   // of an error
  std::string_view payload;
};

// Cuts a byte stream into frames, however it is split.
class EventStreamDecoder {
 public:
  static constexpr size_t kMaxFrameBytes = size_t{16} << 20;

  void Append(std::string_view bytes);

  // The next whole frame, valid until Append is called, or nothing if more bytes are needed.
  // DataLoss for a wrong checksum or length; the stream cannot be read past it.
  absl::StatusOr<std::optional<Frame>> Next();

  // Whether bytes are left over, which at the end of the stream means that it was cut.
  bool has_partial_frame() const { return start_ < buffer_.size(); }

 private:
  std::string buffer_;
  size_t start_ = 0;
};

}  // namespace tenon::aws
