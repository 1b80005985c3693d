#include "providers/registry/model_table.h"

#include <fnmatch.h>

#include <algorithm>
#include <tuple>

#include "absl/strings/str_split.h"
#include "runtime/base/text.h"

namespace tenon {
namespace {

using enum wire::Trait;

// Lists are separated by spaces. `kind@own` is a kind at its vendor's hosts, `kind@other`
// elsewhere.
struct Row {
  absl::string_view kinds;
  absl::string_view models;
  wire::Traits has = 0;
  wire::Traits lacks = 0;
  uint32_t max_output_tokens = 0;
};

constexpr wire::Traits kNative = kNativeOutput | kNativeOutputWithTools;
constexpr wire::Traits kEverything = kNative | kForcedTool | kStrictTools | kExactToolChoice;

constexpr absl::string_view kOpenAi = "openai openai/chat azure";
constexpr absl::string_view kClaude = "anthropic anthropic/bedrock";

// Every row that matches applies, in order.
constexpr Row kRows[] = {
    // What any server can be trusted with. Many that imitate OpenAI answer 200 and never call a
    // tool while they have a schema, or ignore the tool choice and `max_completion_tokens`.
    {"*", "*", kNativeOutput | kTools | kTemperature},
    {"scripted", "*", kNative | kForcedTool},

    {kOpenAi, "*", kEverything | kMaxCompletionTokens},
    {"openai/chat@other", "*", 0,
     kNativeOutputWithTools | kStrictTools | kExactToolChoice | kMaxCompletionTokens},
    {"openai@other", "*", 0, kNativeOutputWithTools},
    {"openai@other", "gpt-[4-9]* o[1-9]*", kNativeOutputWithTools},
    {kOpenAi, "o[1-9]* gpt-[5-9]* codex-*", kReasons | kMaxCompletionTokens, kTemperature},
    {kOpenAi, "gpt-5-chat*", kTemperature, kReasons},
    {kOpenAi, "gpt-5.[6-9]* gpt-[6-9]*", kToolsNeedNoEffort},
    {kOpenAi, "gpt-3* gpt-4 gpt-4-* gpt-4o-2024-05-13", 0, kNative},

    {kClaude, "*", kForcedTool | kStrictTools | kPromptCaching, 0, 8192},
    {"anthropic@own anthropic/bedrock", "*", kNativeOutputWithTools},
    {kClaude, "*claude-*", kNativeOutputWithTools, 0, 64000},
    {kClaude, "*claude-*[a-z]-4-[015]*", kThinkingBudget},
    {kClaude, "*claude-3* *claude-*[a-z]-4-0* *claude-*[a-z]-4-2025*", kThinkingBudget,
     kNative | kStrictTools},
    {kClaude, "*claude-opus-4-[01]* *claude-opus-4-2025*", 0, 0, 32000},
    {kClaude, "*claude-3-5-*", 0, 0, 8192},
    {kClaude, "*claude-3-[a-z]*", 0, 0, 4096},
    {kClaude, "*claude-opus-4-[7-9]* *claude-*[a-z]-[5-9]*", 0, kTemperature},
    {kClaude, "*claude-fable-*", kAlwaysThinks},
    {kClaude,
     "*claude-opus-5-[5-9]* *claude-sonnet-5-[5-9]* *claude-fable-5-[1-9]* *claude-*[a-z]-[6-9]*",
     kAlwaysThinks | kBoundThinking, kForcedTool},
    {"anthropic/bedrock", "*claude-sonnet-4-6* *claude-haiku-4-5*", 0, kNative},
    {"anthropic/bedrock", "*claude-opus-4-[78]* *claude-fable-5*", 0, kNative | kStrictTools},

    {"gemini", "*", kNative | kForcedTool | kSignedCalls},
    {"gemini", "*gemini-[12].*", kThinkingBudget | kSchemaStopsTools,
     kNativeOutputWithTools | kSignedCalls},
    {"gemini", "*-pro*", kAlwaysThinks},

    {"llama.cpp ollama vllm groq", "*", kSchemaStopsTools},
    // Not llama.cpp: even with `required`, its grammar lets a model write prose first, without end.
    {"vllm groq mistral", "*", kForcedTool},
    {"vllm groq mistral openrouter", "*", kExactToolChoice},
    {"mistral", "*", kMistralChat},
    {"groq deepseek", "*", 0, kNativeOutput},
    {"groq", "*gpt-oss* *kimi-k2* *llama-4*", kNativeOutput},
    {"deepseek", "*", kReasoningWithCalls},
    {"openrouter", "*", kNestedEffort},
    {"openrouter", "openai/gpt-4o* openai/gpt-4.* openai/gpt-[5-9]* openai/o[1-9]*", kEverything},
    // Ollama's cloud takes a schema and does not enforce it.
    {"ollama@own", "*", 0, kNativeOutput},
    {"ollama", "*[-:]cloud", 0, kNativeOutput},
};

}  // namespace

ModelTable::ModelTable(std::string_view kind, bool at_own_host, const v1::Provider& config) {
  const std::string placed = std::string(kind) + (at_own_host ? "@own" : "@other");
  for (const Row& row : kRows) {
    const std::vector<absl::string_view> kinds = absl::StrSplit(row.kinds, ' ');
    if (std::ranges::any_of(kinds, [&](absl::string_view name) {
          return name == "*" || name == Absl(kind) || name == placed;
        })) {
      rules_.push_back(
          {absl::StrSplit(row.models, ' '), row.has, row.lacks, row.max_output_tokens});
    }
  }
  for (const v1::ModelAbilities& entry : config.models()) {
    Rule rule{.models = {entry.match().empty() ? "*" : entry.match()},
              .max_output_tokens = entry.max_output_tokens()};
    const std::tuple<wire::Trait, bool, bool> settings[] = {
        {kNativeOutput, entry.has_native_output(), entry.native_output()},
        {kNativeOutputWithTools, entry.has_native_output_with_tools(),
         entry.native_output_with_tools()},
        {kSchemaStopsTools, entry.has_native_output_with_tools(),
         !entry.native_output_with_tools()},
        {kTools, entry.has_tools(), entry.tools()},
        {kForcedTool, entry.has_forced_tool(), entry.forced_tool()},
        {kStrictTools, entry.has_strict_tools(), entry.strict_tools()},
        {kTemperature, entry.has_temperature(), entry.temperature()},
        {kPromptCaching, entry.has_prompt_caching(), entry.prompt_caching()},
    };
    for (const auto& [trait, is_set, value] : settings) {
      if (is_set) (value ? rule.has : rule.lacks) |= trait;
    }
    rules_.push_back(std::move(rule));
  }
}

void ModelTable::Describe(wire::Target& target) const {
  const auto matches = [&](const std::string& glob) {
    return glob == "*" || fnmatch(glob.c_str(), target.model.c_str(), FNM_CASEFOLD) == 0;
  };
  for (const Rule& rule : rules_) {
    if (std::ranges::none_of(rule.models, matches)) continue;
    target.traits = (target.traits | rule.has) & ~rule.lacks;
    if (rule.max_output_tokens > 0) target.max_output_tokens = rule.max_output_tokens;
  }
}

}  // namespace tenon
