#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "providers/openai_chat/codec.h"
#include "providers/openai_chat/reasoning_details.h"
#include "providers/wire/failure.h"
#include "runtime/base/text.h"

namespace tenon::openai_chat {
namespace {

using wire::Block;

bool IsOneOf(std::string_view reason, std::initializer_list<absl::string_view> names) {
  return std::ranges::any_of(
      names, [&](absl::string_view name) { return absl::EqualsIgnoreCase(Absl(reason), name); });
}

bool IsTruncation(std::string_view reason) {
  return IsOneOf(reason, {"length", "model_length", "max_tokens", "max_output_tokens",
                          "model_context_window_exceeded"});
}

StopReason StopOf(std::string_view reason) {
  if (IsTruncation(reason)) return StopReason::kTruncated;
  if (IsOneOf(reason, {"", "stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn",
                       "stop_sequence", "tool_use"})) {
    return StopReason::kEnd;
  }
  return absl::EndsWithIgnoreCase(Absl(reason), "malformed_function_call")
             ? StopReason::kMalformedCall
             : StopReason::kRefusal;
}

class ChatDecoder : public wire::Decoder {
 public:
  using Decoder::Decoder;

 private:
  static constexpr int64_t kNoIndex = -1;

  struct Call {
    int64_t index;
    Block* block;
    // Bounds the work that one call's fragments can cause.
    int parses_left = 16;
  };

  void OnEvent(json::Value chunk) override { ReadChunk(chunk, "delta"); }

  void OnWhole(json::Value body) override {
    whole_ = true;
    ReadChunk(body, "message");
    if (!done() && body["choices"][0]["message"].is_object()) Conclude();
  }

  void OnDoneMarker() override {
    // A proxy may end the stream in good order after its own source broke off. Some servers never
    // give a reason, but their usage comes after the content.
    if (finish_.empty() && (!last_had_usage_ || last_had_content_)) {
      return Fail(ModelFailure::Kind::kTransient, "cut_stream",
                  "the reply ended without a finish reason");
    }
    Conclude();
  }

  // GPUStack sends no `[DONE]`. After the finish reason and the usage, nothing can be missing.
  void OnStreamEnd() override {
    if (!finish_.empty() && last_had_usage_) Conclude();
  }

  void ReadChunk(json::Value chunk, std::string_view content_key) {
    const size_t before = reply().bytes();
    last_had_usage_ = false;
    for (const auto& [key, value] : chunk.members()) {
      if (key == "choices") {
        for (const json::Value choice : value.items()) {
          if (choice["index"].integer() == 0) ReadChoice(choice, content_key);
        }
      } else if (key == "usage") {
        ReadUsage(value);
      } else if (key == "x_groq") {
        ReadUsage(value["usage"]);
      }
    }
    last_had_content_ = reply().bytes() > before;
  }

  void ReadChoice(json::Value choice, std::string_view content_key) {
    ReadMessage(choice[content_key]);
    if (choice["error"].is_object()) return Fail(wire::ReadFailure(0, choice));
    const std::string_view reason = choice["finish_reason"].string();
    // A later reason does not make good an earlier one.
    if (reason.empty() || StopOf(finish_) != StopReason::kEnd) return;
    // OpenRouter reports a cut call as `tool_calls`, and a malformed one as `error`.
    const std::string_view native = choice["native_finish_reason"].string();
    const bool telling = IsTruncation(native) || StopOf(native) == StopReason::kMalformedCall;
    finish_ = telling && !IsTruncation(reason) ? native : reason;
  }

  void ReadMessage(json::Value message) {
    // Some servers send the same text under both names.
    for (const std::string_view field : {"reasoning_content", "reasoning"}) {
      if (const std::string_view text = message[field].string(); !text.empty()) {
        AddReasoning(field, text);
        break;
      }
    }
    for (const json::Value fragment : message["reasoning_details"].items()) {
      AddReasoning(reasoning_field_, "");
      reply().Count(details_.Add(fragment));
    }
    const json::Value content = message["content"];
    AddText(content.string());
    for (const json::Value part : content.items()) {
      AddText(part["text"].string());
      for (const json::Value thought : part["thinking"].items()) {
        AddReasoning("thinking", thought["text"].string());
      }
    }
    if (const std::string_view refusal = message["refusal"].string(); !refusal.empty()) {
      reply().Count(refusal.size());
      refusal_ += refusal;
    }
    for (const json::Value fragment : message["tool_calls"].items()) {
      if (!reply().overflowed()) ReadCall(fragment);
    }
  }

  void AddText(std::string_view text) {
    if (text.empty()) return;
    if (text_ == nullptr) text_ = &reply().Add(Block::Kind::kText);
    reply().Append(*text_, text);
  }

  void AddReasoning(std::string_view field, std::string_view text) {
    if (reasoning_ == nullptr) reasoning_ = &reply().Add(Block::Kind::kReasoning);
    reasoning_field_ = field;
    reply().Append(*reasoning_, text);
  }

  void ReadCall(json::Value fragment) {
    const json::Value function = fragment["function"];
    const int64_t index = fragment["index"].integer(kNoIndex);
    const std::string_view id = fragment["id"].string();
    const std::string_view name = function["name"].string();
    const json::Value arguments = function["arguments"];

    Call* call = whole_ ? nullptr : Find(index, id);
    if (call == nullptr || (!name.empty() && StartsAnother(*call, id, name, arguments))) {
      call = &calls_.emplace_back(Call{index, &reply().Add(Block::Kind::kCall)});
    }
    reply().Identify(*call->block, id, name);
    reply().AppendArguments(*call->block, arguments);
    // Gemini's compatible route carries its signature here.
    if (const json::Value extra = fragment["extra_content"]; extra.is_object()) {
      reply().SetData(*call->block, R"({"extra_content":)" + json::ToText(extra) + "}");
    }
  }

  // The call at this index with this id, or else the latest one there.
  Call* Find(int64_t index, std::string_view id) {
    Call* latest = nullptr;
    for (auto call = calls_.rbegin(); call != calls_.rend(); ++call) {
      if (index != kNoIndex && call->index != index) continue;
      if (id.empty() || call->block->call_id == id) return &*call;
      if (latest == nullptr) latest = &*call;
    }
    return latest;
  }

  // Servers repeat or omit both the index and the id, and may repeat the name on every fragment.
  bool StartsAnother(Call& call, std::string_view id, std::string_view name,
                     json::Value arguments) {
    const Block& block = *call.block;
    if (block.name.empty()) return false;
    if (block.name != name) return true;
    if (!id.empty() && !block.call_id.empty() && id != block.call_id) return true;
    const bool opens = arguments.is_object() || arguments.string().starts_with('{');
    const absl::string_view so_far = absl::StripTrailingAsciiWhitespace(block.content.text());
    return opens && absl::EndsWith(so_far, "}") && call.parses_left-- > 0 &&
           json::Document().Parse(Std(so_far), json::Syntax::kEnvelope).ok();
  }

  void ReadUsage(json::Value usage) {
    if (!usage["prompt_tokens"].is_number()) return;
    last_had_usage_ = true;
    const json::Value input = usage["prompt_tokens_details"];
    SetUsage({
        .input = TokenCount(usage["prompt_tokens"]),
        .output = TokenCount(usage["completion_tokens"]),
        .cache_read =
            TokenCount(input["cached_tokens"], TokenCount(usage["prompt_cache_hit_tokens"])),
        .cache_write = TokenCount(input["cache_write_tokens"]),
        .reasoning = TokenCount(usage["completion_tokens_details"]["reasoning_tokens"]),
    });
  }

  void Conclude() {
    if (IsOneOf(finish_, {"error", "abort", "insufficient_system_resource"})) {
      return Fail(ModelFailure::Kind::kTransient, finish_, "the provider broke off the reply");
    }
    // The text of such a turn is no answer.
    if (calls_.empty() && refusal_.empty() && IsOneOf(finish_, {"tool_calls", "function_call"})) {
      return End(StopReason::kMalformedCall, finish_, "the server could not read the tool call");
    }
    if (reasoning_ != nullptr) {
      std::string data;
      json::Writer out(data);
      if (details_.empty()) {
        out.BeginObject().Key("field").String(reasoning_field_);
      } else {
        details_.Write(out.BeginObject().Key("reasoning_details"));
      }
      out.EndObject();
      reply().SetData(*reasoning_, data);
    }
    End(refusal_.empty() ? StopOf(finish_) : StopReason::kRefusal, finish_, refusal_);
  }

  bool whole_ = false;
  // Of the latest chunk.
  bool last_had_usage_ = false;
  bool last_had_content_ = false;
  Block* text_ = nullptr;
  Block* reasoning_ = nullptr;
  std::string_view reasoning_field_;
  ReasoningDetails details_;
  std::vector<Call> calls_;
  std::string refusal_;
  std::string finish_;
};

}  // namespace

std::unique_ptr<wire::Decoder> MakeDecoder(std::string_view provider) {
  return std::make_unique<ChatDecoder>(provider);
}

}  // namespace tenon::openai_chat
