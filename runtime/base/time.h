#pragma once

#include <chrono>
#include <string>

namespace google::protobuf {
class Duration;
}

namespace tenon {

// The runtime never reads a clock: its driver tells it the time.
using Instant = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;

inline constexpr Instant kNever = Instant::max();

// `otherwise` when the duration is unset or not positive. At most ten years.
Duration FromProto(const google::protobuf::Duration& duration, Duration otherwise);
google::protobuf::Duration ToProto(Duration duration);

// Such as "1.5s" or "10m".
std::string Describe(Duration duration);

}  // namespace tenon
