#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"
#include "runtime/base/time.h"

namespace tenon::config {

// Whether an integer field takes a size such as `8MiB`, and whether it takes zero.
bool CountsBytes(const google::protobuf::FieldDescriptor& field);
bool MayBeZero(const google::protobuf::FieldDescriptor& field);

// A value's name in lower case, without the prefix that it shares with X_UNSPECIFIED.
std::string ShortName(const google::protobuf::EnumValueDescriptor& value);

// A positive time with its unit, such as `500ms`, `120s`, `10m`, `1h30m` or `7d`.
absl::StatusOr<Duration> ParseDuration(std::string_view text);

// Sets a string, number, boolean or enum field from its text, or appends to a repeated one. An
// error says what the field takes, and does not quote `text`.
absl::Status SetScalar(std::string text, const google::protobuf::FieldDescriptor& field,
                       google::protobuf::Message& message);

}  // namespace tenon::config
