#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "daemon/cli/commands.h"
#include "tenon/v1/retrieval.pb.h"

namespace tenon::cli {

// The collection that `tenon index` changes. Its methods block.
class IndexTarget {
 public:
  using Progress = std::function<void(const v1::IndexProgress&)>;

  virtual ~IndexTarget() = default;

  // Where the paths that serve as ids start.
  virtual std::filesystem::path base() const = 0;
  // Returns the totals.
  virtual absl::StatusOr<v1::IndexProgress> Put(std::vector<v1::Document> documents,
                                                Progress progress) = 0;
  // Returns how many there were.
  virtual absl::StatusOr<int64_t> Delete(const std::vector<std::string>& ids) = 0;
};

// A collection of the daemon at `arguments.connect`.
absl::StatusOr<std::unique_ptr<IndexTarget>> OpenRemoteIndex(const IndexArguments& arguments);

}  // namespace tenon::cli
