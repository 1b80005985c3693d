#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/v1/retrieval.pb.h"

namespace tenon {

// Reads the given files, and the .md, .markdown, .mdx and .txt files below the given folders,
// leaving out hidden ones. An id is the file's path from `base`, so it is the same however the
// file was named. An error names the file; a folder without documents is one too.
absl::StatusOr<std::vector<v1::Document>> ReadDocuments(
    std::span<const std::filesystem::path> paths, const std::filesystem::path& base);

}  // namespace tenon
