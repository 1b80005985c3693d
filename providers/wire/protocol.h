#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "providers/http/client.h"
#include "providers/wire/decoder.h"
#include "runtime/contracts/model.h"

namespace tenon::wire {

// A set of facts about a model and its server. providers/registry/model_table.cc says who has what.
using Traits = uint32_t;
enum Trait : Traits {
  // As in v1::ModelAbilities.
  kNativeOutput = 1 << 0,
  kNativeOutputWithTools = 1 << 1,
  kTools = 1 << 2,
  kForcedTool = 1 << 3,
  kStrictTools = 1 << 4,
  kTemperature = 1 << 5,
  kPromptCaching = 1 << 6,

  // An OpenAI reasoning model: it has encrypted reasoning, and a temperature only with no effort.
  kReasons = 1 << 7,
  // Takes a number of thinking tokens rather than a level of effort.
  kThinkingBudget = 1 << 8,
  // Thinking cannot be turned off.
  kAlwaysThinks = 1 << 9,
  // Claude's signatures cover the instructions, the tools and all earlier messages.
  kBoundThinking = 1 << 10,
  // Gemini demands a signature on each turn's first call.
  kSignedCalls = 1 << 11,

  // The rest are for Chat Completions.
  // Takes `max_completion_tokens` rather than `max_tokens`.
  kMaxCompletionTokens = 1 << 12,
  // Obeys a choice of `none` or of one tool. Other servers are shown only the tools allowed.
  kExactToolChoice = 1 << 13,
  // Refuses tools unless the effort is `none`.
  kToolsNeedNoEffort = 1 << 14,
  // Takes `reasoning.effort` rather than `reasoning_effort`.
  kNestedEffort = 1 << 15,
  // Demands `reasoning_content` on every turn with calls.
  kReasoningWithCalls = 1 << 16,
  // Mistral's variant: its own call ids, forced choice and documents, no `stream_options`, and no
  // user message straight after a tool's.
  kMistralChat = 1 << 17,

  // Is known to call no tool while it has a schema. Others that lack kNativeOutputWithTools may.
  kSchemaStopsTools = 1 << 18,
};

// The model that a request is encoded for.
struct Target {
  std::string provider;
  std::string model;
  Traits traits = 0;
  // For a protocol that demands a limit.
  uint32_t max_output_tokens = 0;

  bool has(Trait trait) const { return (traits & trait) != 0; }
  bool TakesTemperature(std::string_view effort) const {
    return has(kTemperature) || (has(kReasons) && effort == "none");
  }
};

struct Encoded {
  // Follows the base URL.
  std::string path;
  std::string_view query;
  // Apart from the content type and the key.
  http::Headers headers;
  // Before the agent's options are merged into it.
  std::string body;
};

// One way of speaking to models: a pure encoder and a pure decoder.
struct Protocol {
  Encoded (*encode)(const Target& target, const ModelRequest& request);
  std::unique_ptr<Decoder> (*make_decoder)(std::string_view provider);
  // Bytes of a stream's last events, and seldom of earlier ones: see http::Request.
  std::string_view closing_words;
  // Set if the model's name goes into the URL, where not every name is safe.
  bool (*accepts_model)(std::string_view name) = nullptr;
};

}  // namespace tenon::wire
