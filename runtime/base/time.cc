#include "runtime/base/time.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>

#include "absl/time/time.h"

namespace tenon {

Duration FromProto(const google::protobuf::Duration& duration, Duration otherwise) {
  const absl::Duration value =
      absl::Seconds(duration.seconds()) + absl::Nanoseconds(duration.nanos());
  if (value <= absl::ZeroDuration()) return otherwise;
  return absl::ToChronoNanoseconds(std::min(value, absl::Hours(24 * 3650)));
}

google::protobuf::Duration ToProto(Duration duration) {
  return google::protobuf::util::TimeUtil::NanosecondsToDuration(
      std::chrono::nanoseconds(duration).count());
}

std::string Describe(Duration duration) {
  return absl::FormatDuration(absl::Trunc(absl::FromChrono(duration), absl::Milliseconds(1)));
}

}  // namespace tenon
