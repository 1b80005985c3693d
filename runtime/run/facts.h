#pragma once

// What a Run is told, and what it asks for in return.

#include <string>
#include <variant>
#include <vector>

#include "runtime/contracts/model.h"
#include "runtime/run/interaction.h"
#include "tenon/v1/event.pb.h"

namespace tenon {

// A guardrail's opinion of a text. One that failed or timed out is a kBlock.
struct Verdict {
  enum class Action { kAllow, kBlock, kRewrite, kRepair };
  Action action = Action::kAllow;
  // Callers see it, and with kRepair the model does.
  std::string reason;
  // With kRewrite, the new text.
  std::string text;
};

namespace fact {

// The first fact. The state is new, or was saved at a checkpoint or a pause; `decisions` must have
// passed CheckDecisions.
struct Start {
  Decisions decisions;
};
struct ModelSent {};
struct ModelSpoke {
  const ModelDelta* delta;
};
struct ToolFinished {
  std::string call_id;
  v1::ToolResult result;
};
// Passages for the model: the answer to kRetrieve, or what a search tool found.
struct Retrieved {
  std::vector<v1::Passage> passages;
};
// An agent that ran as a tool used this much.
struct Spent {
  v1::Usage usage;
  uint32_t tool_calls = 0;
};
// An event from outside that takes its place in the run's sequence.
struct Relay {
  v1::RunEvent event;
};
struct Steer {
  std::string text;
};
// The time of Run::NextWake has come.
struct Tick {};
// Cancellation, or a failure of the driver's.
struct Abort {
  v1::ErrorKind kind;
  std::string message;
};

}  // namespace fact

using Fact = std::variant<fact::Start, fact::ModelSent, fact::ModelSpoke, ModelReply, ModelFailure,
                          fact::ToolFinished, fact::Retrieved, fact::Spent, fact::Relay, Verdict,
                          fact::Steer, fact::Tick, fact::Abort>;

struct Action {
  enum class Kind {
    // Send Run::Request to Run::model.
    kCallModel,
    kCancelModel,
    // Run Run::RunningCall(call_id), if there still is one.
    kCallTool,
    kCancelTool,
    // Ask AgentSpec::guards[guard] about Run::GuardedText.
    kAskGuard,
    // Look up passages for Run::Query.
    kRetrieve,
  };

  Kind kind;
  std::string call_id;
  size_t guard = 0;

  bool operator==(const Action&) const = default;
};

// What follows from one fact. When the run is done, the last event is its outcome, and whatever is
// still in flight must be cancelled.
struct Step {
  std::vector<v1::RunEvent> events;
  std::vector<Action> actions;
  // Whether a run that must survive a crash saves its state before it acts on this step.
  bool checkpoint = false;
};

}  // namespace tenon
