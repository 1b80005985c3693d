#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "providers/yaml/node.h"

namespace tenon::yaml {

// What a document may hold, each copy that an anchor or alias makes included.
inline constexpr size_t kMaxValues = 1'000'000;
inline constexpr size_t kMaxScalarBytes = size_t{64} << 20;

// Reads one YAML or JSON document, at most json::kMaxDepth deep. Empty text is a null node. An
// error starts with "`name`:line:column: ".
absl::StatusOr<Node> Parse(std::string_view text, std::string name);

absl::StatusOr<Node> ParseFile(const std::filesystem::path& path);

}  // namespace tenon::yaml
