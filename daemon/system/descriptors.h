#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "tenon/v1/tool.pb.h"

namespace tenon {

// A serialized google.protobuf.FileDescriptorSet: the file that `files` names, or its .proto file
// compiled with source info, each import before the file that needs it. Relative paths start at
// `base`. The well-known types need no import path.
absl::StatusOr<std::string> LoadDescriptorSet(const v1::ProtobufFiles& files,
                                              const std::filesystem::path& base);

}  // namespace tenon
