#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "providers/yaml/node.h"

namespace tenon::config {

// A program and its arguments, from a string of words or a list, with variables expanded.
absl::StatusOr<std::vector<std::string>> ReadCommand(const yaml::Node& node);

// A value that is to be loaded from elsewhere.
class Reference {
 public:
  struct Content {
    // The file's path or the program's name, for positions in errors.
    std::string name;
    std::string bytes;
  };

  // Recognises `file:PATH` and `exec:COMMAND`, as a string or as a map with that one key.
  static std::optional<Reference> From(const yaml::Node& node);

  // Relative paths start at `folder`, and a program runs there.
  absl::StatusOr<Content> Load(const std::filesystem::path& folder) const;

  // As prose: UTF-8, with LF line ends and without trailing blank space.
  absl::StatusOr<std::string> LoadText(const std::filesystem::path& folder) const;

 private:
  Reference(bool exec, yaml::Node target) : exec_(exec), target_(std::move(target)) {}

  bool exec_;
  yaml::Node target_;
};

}  // namespace tenon::config
