#include "daemon/catalog/agent.h"

#include "runtime/base/status.h"

namespace tenon {

absl::StatusOr<std::shared_ptr<const Plan>> Agent::PlanFor(
    std::vector<ToolGroup> groups, std::shared_ptr<const Shape> schema) const {
  // Addresses identify the lists and the schema, because a cached plan keeps them alive.
  std::string key;
  const auto add = [&key](const void* address) {
    key.append(reinterpret_cast<const char*>(&address), sizeof address);
  };
  add(schema.get());
  for (const ToolGroup& group : groups) add(group.tools.get());
  if (auto plan = plans.Find(key)) return plan;
  TENON_ASSIGN_OR_RETURN(auto plan, Plan::Make(spec, std::move(groups), std::move(schema)));
  // A large schema from a request stays only in the cache of shapes, which weighs it.
  constexpr size_t kLargeSchemaBytes = 32 * 1024;
  const Shape* own = plan->output();
  if (own != nullptr && own != output.get() && own->json().size() > kLargeSchemaBytes) return plan;
  return plans.Add(std::move(key), std::move(plan));
}

absl::Status Agent::CheckContext(const Retriever::Context& context) const {
  for (const auto& retriever : retrievers) TENON_RETURN_IF_ERROR(retriever->CheckContext(context));
  for (const ToolBinding& tool : tools) {
    if (tool.retriever) TENON_RETURN_IF_ERROR(tool.retriever->CheckContext(context));
  }
  return absl::OkStatus();
}

}  // namespace tenon
