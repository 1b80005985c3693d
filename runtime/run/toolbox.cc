#include "runtime/run/toolbox.h"

#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/contracts/model.h"
#include "runtime/shape/shape.h"

namespace tenon {

absl::StatusOr<Toolbox> Toolbox::Merge(std::vector<ToolGroup> groups) {
  absl::flat_hash_map<absl::string_view, int> uses;
  for (const ToolGroup& group : groups) {
    for (const ToolDefinition& tool : *group.tools) ++uses[tool.name];
  }

  Toolbox box;
  for (size_t group = 0; group < groups.size(); ++group) {
    for (const ToolDefinition& tool : *groups[group].tools) {
      const std::string name =
          uses[tool.name] == 1 ? tool.name : absl::StrCat(groups[group].name, ".", tool.name);
      const std::string wire_name = WireName(name);
      const size_t position = box.tools_.size();
      if (!box.by_name_.emplace(name, position).second ||
          box.by_name_.emplace(wire_name, position).first->second != position) {
        return InvalidArgument("two tools are named \"", name,
                               "\"; rename one, or give their sources different names");
      }
      box.tools_.push_back(
          {&tool, group, groups[group].questions, name, wire_name,
           Fingerprint(absl::StrCat(name, "\n", tool.description, "\n", tool.input->json()))});
    }
  }
  box.groups_ = std::move(groups);
  return box;
}

const Toolbox::Tool* Toolbox::Find(std::string_view name) const {
  const auto found = by_name_.find(Absl(name));
  return found == by_name_.end() ? nullptr : &tools_[found->second];
}

}  // namespace tenon
