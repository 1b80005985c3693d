#pragma once

#include <cstddef>

#include "absl/status/status.h"

namespace google::protobuf {
class Descriptor;
namespace io {
class ZeroCopyInputStream;
}
}  // namespace google::protobuf

namespace tenon {

// Two bytes on the wire can become a message of hundreds, so a limit on the former is not enough.
inline constexpr size_t kMaxFootprintBytes = size_t{64} << 20;

// No message this short can pass the limit.
inline constexpr size_t kSurelySmallBytes = size_t{64} << 10;

// Reads a serialized message of a generated type without building it. ResourceExhausted if its
// fields would take more than kMaxFootprintBytes of memory, apart from their text; InvalidArgument
// if it is malformed.
absl::Status CheckFootprint(google::protobuf::io::ZeroCopyInputStream& bytes,
                            const google::protobuf::Descriptor& type);

}  // namespace tenon
