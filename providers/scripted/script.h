#pragma once

#include <filesystem>
#include <vector>

#include "absl/status/statusor.h"
#include "providers/wire/decoder.h"
#include "runtime/base/time.h"

namespace tenon::scripted {

struct Step {
  Duration delay{};
  wire::Outcome outcome;
};

// What each run gets for its first request, its second, and so on.
using Script = std::vector<Step>;

// docs/providers.md describes the file. An error names its line and column.
absl::StatusOr<Script> LoadScript(const std::filesystem::path& path);

}  // namespace tenon::scripted
