#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "runtime/contracts/tool.h"
#include "tenon/v1/tool.pb.h"

namespace tenon {

// The source for a `grpc`, `exec` or `mcp` entry of the config file, with relative paths starting
// at `base`. It checks the entry and reads its files, but neither dials nor starts anything.
absl::StatusOr<std::shared_ptr<ToolSource>> MakeToolSource(const v1::ToolSource& config,
                                                           const std::filesystem::path& base);

// InvalidArgument if an `agent` entry has a key that does not apply to it.
absl::Status CheckAgentEntry(const v1::ToolSource& config);

// A tool that an application declared. InvalidArgument names the tool and what is wrong with it.
absl::StatusOr<ToolDefinition> DefineTool(const v1::Tool& tool);

// Applies a source's time-out, approval, result limits and overrides to one of its tools.
absl::Status ApplySettings(const v1::ToolSource& config, ToolDefinition& tool);

}  // namespace tenon
