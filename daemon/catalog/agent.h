#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/guardrails/guardrail.h"
#include "daemon/retrieval/retriever.h"
#include "runtime/base/lru_cache.h"
#include "runtime/run/plan.h"
#include "tenon/v1/agent.pb.h"

namespace tenon {

// One entry of an agent's tools.
struct ToolBinding {
  // `group.tools` is null where `source` has to be asked for them.
  ToolGroup group;
  std::shared_ptr<ToolSource> source;
  // Set instead of `source` when the tool is another agent.
  std::string agent_id;
  // Whether that agent is prompted with all of the arguments, rather than with `prompt`.
  bool passes_arguments = false;
  // Set instead of `source` when the tool is a search.
  std::shared_ptr<Retriever> retriever;
};

// An agent that is ready to run. Safe to share between threads.
struct Agent {
  // The plan for these tools and this schema, from a cache: runs of one agent share their schema
  // work.
  absl::StatusOr<std::shared_ptr<const Plan>> PlanFor(std::vector<ToolGroup> groups,
                                                      std::shared_ptr<const Shape> schema) const;

  // InvalidArgument if a run's context lacks a value that a retrieval filter needs.
  absl::Status CheckContext(const Retriever::Context& context) const;

  v1::Agent definition;
  // Whether it comes from the config file.
  bool configured = false;
  std::shared_ptr<const AgentSpec> spec;
  std::shared_ptr<const Shape> output;
  std::vector<ToolBinding> tools;
  // One for each of `spec->guards`.
  std::vector<std::shared_ptr<const Guardrail>> guardrails;
  // Those that are asked before the first turn.
  std::vector<std::shared_ptr<Retriever>> retrievers;
  mutable LruCache<const Plan> plans{64, SIZE_MAX};
};

}  // namespace tenon
