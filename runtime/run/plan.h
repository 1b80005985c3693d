#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/run/agent_spec.h"
#include "runtime/run/output_modes.h"
#include "runtime/run/toolbox.h"

namespace tenon {

// All that is the same for the runs of one agent with one set of tools and one schema, worked out
// once. Safe to share between threads.
class Plan {
 public:
  // `output` may be null. InvalidArgument if the tools clash, or do not suit a model, its
  // output mode or its tool choice.
  static absl::StatusOr<std::shared_ptr<const Plan>> Make(std::shared_ptr<const AgentSpec> agent,
                                                          std::vector<ToolGroup> tools,
                                                          std::shared_ptr<const Shape> output);

  const AgentSpec& agent() const { return *agent_; }
  const Toolbox& toolbox() const { return toolbox_; }
  const Shape* output() const { return output_.get(); }
  const std::string& answer_tool() const { return answer_tool_; }
  // Whether nothing of the model's text may leave before a guardrail has passed it.
  bool guards_output() const { return guards_output_; }

  // The best setup for a model that its provider has not rejected.
  const Setup& SetupFor(size_t model) const;

  // Remembers that a setup was rejected. False if there is no other to try.
  bool Reject(size_t model, const Setup& setup) const;

 private:
  struct Ladder {
    std::once_flag made;
    std::vector<Setup> setups;
    std::atomic<size_t> current = 0;
  };

  std::shared_ptr<const AgentSpec> agent_;
  Toolbox toolbox_;
  std::shared_ptr<const Shape> output_;
  std::string answer_tool_;
  bool guards_output_ = false;
  std::unique_ptr<Ladder[]> ladders_;
};

}  // namespace tenon
