#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/base/time.h"
#include "runtime/contracts/model.h"
#include "tenon/v1/outcome.pb.h"

namespace tenon {

// The agent's own model, or a fallback.
struct ModelChoice {
  std::shared_ptr<const Model> model;
  v1::OutputMode mode = v1::OUTPUT_MODE_AUTO;
  v1::ModelSettings settings;
};

// A guardrail as a run sees it. The driver knows how to ask it.
struct Guard {
  std::string name;
  v1::GuardrailStage stage = v1::GUARDRAIL_STAGE_INPUT;
  bool enforce = true;
};

// An agent with its names resolved and its defaults filled in, apart from its tools and schema.
// proto/tenon/v1/agent.proto describes the fields.
struct AgentSpec {
  // Whether a guardrail's verdict counts at this stage.
  bool Enforces(v1::GuardrailStage stage) const {
    return std::ranges::any_of(
        guards, [stage](const Guard& guard) { return guard.enforce && guard.stage == stage; });
  }

  std::string instructions;
  // Never empty.
  std::vector<ModelChoice> models;
  std::vector<Guard> guards;
  // Whether passages are looked up before the first turn.
  bool retrieves_first = false;
  uint32_t max_turns = 20;
  bool answer_on_last_turn = false;
  uint32_t max_attempts = 1;
  uint32_t max_transport_attempts = 3;
  bool finish_doomed_answers = false;
  uint32_t max_parallel_tools = 8;
  Duration first_token_timeout = std::chrono::seconds(120);
  Duration idle_timeout = std::chrono::seconds(60);
  Duration total_timeout = std::chrono::minutes(10);
};

}  // namespace tenon
