#include "providers/scripted/script.h"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "providers/wire/failure.h"
#include "providers/yaml/parse.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon::scripted {
namespace {

using yaml::Node;

absl::Status CheckKeys(const Node& node, std::initializer_list<std::string_view> keys) {
  const std::string known = absl::StrJoin(keys, ", ", absl::StreamFormatter());
  if (!node.is_map()) {
    return node.mark.Error("expected a mapping of ", known, ", not ", node.Describe());
  }
  for (const yaml::Entry& entry : node.entries) {
    if (std::ranges::find(keys, entry.key) == keys.end()) {
      return entry.mark.Error("unknown key \"", entry.key, "\"", DidYouMean(entry.key, keys),
                              "; the keys here are ", known);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadText(const Node* node) {
  if (node == nullptr || node->is_null()) return "";
  if (node->is_scalar()) return node->text;
  return node->mark.Error("expected text, not ", node->Describe(),
                          "; quote it, or give an answer under `json`");
}

absl::StatusOr<uint32_t> ReadCount(const Node* node, uint32_t otherwise = 0) {
  if (node == nullptr || absl::SimpleAtoi(node->text, &otherwise)) return otherwise;
  return node->mark.Error("expected a whole number, not ", node->Describe());
}

absl::StatusOr<Duration> ReadDuration(const Node& node) {
  absl::Duration duration;
  if (!absl::ParseDuration(node.text, &duration) || duration < absl::ZeroDuration() ||
      duration > absl::Hours(24)) {
    return node.mark.Error("expected a duration such as 200ms, up to 24h, not ", node.Describe());
  }
  return absl::ToChronoNanoseconds(duration);
}

absl::StatusOr<ModelFailure> ReadError(const Node& node) {
  TENON_RETURN_IF_ERROR(CheckKeys(node, {"status", "code", "message", "retry_after"}));
  TENON_ASSIGN_OR_RETURN(const uint32_t status, ReadCount(node.Find("status"), 500));
  if (status < 400 || status > 599) return node.mark.Error("`status` must be from 400 to 599");
  TENON_ASSIGN_OR_RETURN(const std::string code, ReadText(node.Find("code")));
  TENON_ASSIGN_OR_RETURN(const std::string message, ReadText(node.Find("message")));
  ModelFailure failure = wire::MakeFailure(static_cast<int>(status), code, message);
  wire::Scrub({}, failure.message);
  if (const Node* wait = node.Find("retry_after")) {
    TENON_ASSIGN_OR_RETURN(failure.retry_after, ReadDuration(*wait));
  }
  return failure;
}

absl::Status ReadCalls(const Node& list, v1::Message& message) {
  if (!list.is_list()) return list.mark.Error("expected a list of calls, not ", list.Describe());
  for (const Node& node : list.items) {
    TENON_RETURN_IF_ERROR(CheckKeys(node, {"name", "arguments"}));
    TENON_ASSIGN_OR_RETURN(const std::string name, ReadText(node.Find("name")));
    if (name.empty()) return node.mark.Error("a call needs a `name`");
    v1::ToolCall& call = *message.add_parts()->mutable_tool_call();
    call.set_name(WireName(name));
    const Node* arguments = node.Find("arguments");
    if (arguments == nullptr || arguments->is_null()) {
      call.set_arguments_json("{}");
    } else if (arguments->is_scalar()) {
      call.set_arguments_json(arguments->text);
    } else {
      TENON_ASSIGN_OR_RETURN(*call.mutable_arguments_json(), yaml::ToJson(*arguments));
    }
  }
  return absl::OkStatus();
}

absl::Status ReadStop(const Node* node, ModelReply& reply) {
  reply.raw_stop = node == nullptr ? "end" : node->text;
  if (reply.raw_stop == "truncated") {
    reply.stop = StopReason::kTruncated;
  } else if (reply.raw_stop == "refusal") {
    reply.stop = StopReason::kRefusal;
  } else if (reply.raw_stop != "end") {
    return node->mark.Error("`stop` is end, truncated or refusal, not ", node->Describe());
  }
  return absl::OkStatus();
}

absl::Status ReadUsage(const Node& node, v1::Usage& usage) {
  TENON_RETURN_IF_ERROR(CheckKeys(node, {"input_tokens", "output_tokens"}));
  TENON_ASSIGN_OR_RETURN(const uint32_t input, ReadCount(node.Find("input_tokens")));
  TENON_ASSIGN_OR_RETURN(const uint32_t output, ReadCount(node.Find("output_tokens")));
  usage.set_input_tokens(input);
  usage.set_output_tokens(output);
  return absl::OkStatus();
}

absl::StatusOr<ModelReply> ReadReply(const Node& node) {
  ModelReply reply;
  reply.message.set_role(v1::ROLE_ASSISTANT);
  TENON_RETURN_IF_ERROR(ReadStop(node.Find("stop"), reply));
  TENON_ASSIGN_OR_RETURN(std::string reasoning, ReadText(node.Find("reasoning")));
  if (!reasoning.empty()) reply.message.add_parts()->set_reasoning(std::move(reasoning));

  TENON_ASSIGN_OR_RETURN(std::string text, ReadText(node.is_map() ? node.Find("text") : &node));
  if (const Node* value = node.Find("json")) {
    if (!text.empty()) return value->mark.Error("a reply has `text` or `json`, not both");
    TENON_ASSIGN_OR_RETURN(text, yaml::ToJson(*value));
  }
  if (reply.stop == StopReason::kRefusal) {
    reply.explanation = std::move(text);
  } else if (!text.empty()) {
    reply.message.add_parts()->set_text(std::move(text));
  }
  if (const Node* calls = node.Find("tool_calls")) {
    TENON_RETURN_IF_ERROR(ReadCalls(*calls, reply.message));
  }
  if (const Node* usage = node.Find("usage")) {
    TENON_RETURN_IF_ERROR(ReadUsage(*usage, reply.usage));
  }
  return reply;
}

absl::StatusOr<Step> ReadStep(const Node& node) {
  Step step;
  if (const Node* delay = node.Find("delay")) {
    TENON_ASSIGN_OR_RETURN(step.delay, ReadDuration(*delay));
  }
  if (const Node* error = node.Find("error")) {
    TENON_RETURN_IF_ERROR(CheckKeys(node, {"error", "delay"}));
    TENON_ASSIGN_OR_RETURN(step.outcome, ReadError(*error));
    return step;
  }
  if (!node.is_scalar()) {
    TENON_RETURN_IF_ERROR(CheckKeys(
        node, {"text", "json", "tool_calls", "reasoning", "stop", "usage", "delay", "error"}));
  }
  TENON_ASSIGN_OR_RETURN(step.outcome, ReadReply(node));
  return step;
}

}  // namespace

absl::StatusOr<Script> LoadScript(const std::filesystem::path& path) {
  TENON_ASSIGN_OR_RETURN(const Node root, yaml::ParseFile(path));
  if (root.items.empty()) {
    return root.mark.Error("a script is a list of one or more replies, such as `- text: Hello`");
  }
  Script script;
  for (const Node& node : root.items) {
    TENON_ASSIGN_OR_RETURN(script.emplace_back(), ReadStep(node));
  }
  return script;
}

}  // namespace tenon::scripted
