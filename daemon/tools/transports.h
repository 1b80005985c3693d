#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "runtime/contracts/tool.h"
#include "tenon/v1/tool.pb.h"

// MakeToolSource for each transport, given an entry whose keys suit it.
namespace tenon::tools {

using MadeSource = absl::StatusOr<std::shared_ptr<ToolSource>>;

MadeSource MakeExecSource(const v1::ToolSource& config, const std::filesystem::path& base);
MadeSource MakeToolServiceSource(const v1::ToolSource& config, const std::filesystem::path& base);
MadeSource MakeGrpcMethodSource(const v1::ToolSource& config, const std::filesystem::path& base);
MadeSource MakeMcpSource(const v1::ToolSource& config, const std::filesystem::path& base);

}  // namespace tenon::tools
