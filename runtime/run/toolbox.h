#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "runtime/contracts/tool.h"

namespace tenon {

// The tools of one source.
struct ToolGroup {
  // Goes before the name of a tool that another group also has.
  std::string name;
  std::shared_ptr<const ToolList> tools;
  // Whether a person answers these calls, through an interaction.
  bool questions = false;
};

// Every tool of a run, each under a name of its own.
class Toolbox {
 public:
  struct Tool {
    const ToolDefinition* definition;
    // The position of its group.
    size_t group;
    bool question;
    std::string name;
    std::string wire_name;
    // Changes when the definition does.
    std::string fingerprint;
  };

  // InvalidArgument if two tools cannot be told apart.
  static absl::StatusOr<Toolbox> Merge(std::vector<ToolGroup> groups);

  std::span<const Tool> tools() const { return tools_; }

  // By real name or wire name. Null if there is none.
  const Tool* Find(std::string_view name) const;

 private:
  std::vector<ToolGroup> groups_;
  std::vector<Tool> tools_;
  absl::flat_hash_map<std::string, size_t> by_name_;
};

}  // namespace tenon
