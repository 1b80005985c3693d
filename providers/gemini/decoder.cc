#include <algorithm>
#include <string>

#include "providers/gemini/codec.h"
#include "providers/wire/content.h"

namespace tenon::gemini {
namespace {

using wire::Block;

StopReason StopOf(std::string_view reason) {
  if (reason == "STOP") return StopReason::kEnd;
  if (reason == "MAX_TOKENS" || reason == "CONTINUATION") return StopReason::kTruncated;
  const bool bad_call = reason == "MALFORMED_FUNCTION_CALL" || reason == "UNEXPECTED_TOOL_CALL";
  return bad_call ? StopReason::kMalformedCall : StopReason::kRefusal;
}

bool IsAboutThought(const json::Member& member) { return member.key.starts_with("thought"); }

class GeminiDecoder : public wire::Decoder {
 public:
  using Decoder::Decoder;

 private:
  void OnEvent(json::Value event) override {
    ReadUsage(event["usageMetadata"]);
    if (const json::Value feedback = event["promptFeedback"]; feedback["blockReason"].is_string()) {
      return End(StopReason::kRefusal, feedback["blockReason"].string(),
                 feedback["blockReasonMessage"].string());
    }
    for (const json::Value candidate : event["candidates"].items()) {
      if (candidate["index"].integer() == 0) ReadCandidate(candidate);
    }
  }

  void OnWhole(json::Value body) override {
    OnEvent(body);
    if (!done()) OnStreamEnd();
  }

  // There is no end marker, and content may follow a first finish reason.
  void OnStreamEnd() override {
    if (finish_.empty()) return;
    if (finish_ == "MALFORMED_RESPONSE" || finish_ == "MISSING_THOUGHT_SIGNATURE") {
      return Fail(finish_ == "MALFORMED_RESPONSE" ? ModelFailure::Kind::kTransient
                                                  : ModelFailure::Kind::kPermanent,
                  finish_, "the provider broke off the reply");
    }
    End(StopOf(finish_), finish_, explanation_);
  }

  void ReadCandidate(json::Value candidate) {
    const bool sound = finish_.empty() || finish_ == "STOP";
    for (const json::Value part : candidate["content"]["parts"].items()) {
      if (!reply().overflowed()) ReadPart(part);
      // Content after a stop needs a finish reason of its own.
      if (sound && !part["text"].string().empty()) finish_.clear();
    }
    const std::string_view reason = candidate["finishReason"].string();
    if (!sound || reason.empty() || reason == "FINISH_REASON_UNSPECIFIED") return;
    finish_ = reason;
    explanation_ = reason == "STOP" ? "" : candidate["finishMessage"].string();
  }

  void ReadPart(json::Value part) {
    // A part may hold nothing but a signature, and has to go back as empty text.
    if (part["text"].is_string() || std::ranges::all_of(part.members(), IsAboutThought)) {
      return ReadText(part);
    }
    text_ = nullptr;
    const json::Value call = part["functionCall"];
    Block& block = reply().Add(call.is_object() ? Block::Kind::kCall : Block::Kind::kOpaque);
    if (call.is_object()) {
      reply().Identify(block, call["id"].string(), call["name"].string());
      reply().AppendArguments(block, call["args"]);
    }
    reply().SetData(block, wire::MembersExcept(part, {"functionCall"}));
  }

  // Fragments join into one part, which can hold one signature.
  void ReadText(json::Value part) {
    const std::string_view text = part["text"].string();
    const bool is_signed = part["thoughtSignature"].is_string();
    if (text.empty() && !is_signed) return;
    const auto kind = part["thought"].is_true() ? Block::Kind::kReasoning : Block::Kind::kText;
    if (text_ == nullptr || text_->kind != kind || (is_signed && !text_->data_json.empty())) {
      text_ = &reply().Add(kind);
    }
    reply().Append(*text_, text);
    if (is_signed) reply().SetData(*text_, wire::MembersExcept(part, {"text", "thought"}));
  }

  void ReadUsage(json::Value usage) {
    if (!usage["promptTokenCount"].is_number()) return;
    const uint64_t thoughts = TokenCount(usage["thoughtsTokenCount"]);
    SetUsage({
        .input = TokenCount(usage["promptTokenCount"]),
        .output = TokenCount(usage["candidatesTokenCount"]) + thoughts,
        .cache_read = TokenCount(usage["cachedContentTokenCount"]),
        .reasoning = thoughts,
    });
  }

  Block* text_ = nullptr;
  std::string finish_;
  std::string explanation_;
};

}  // namespace

std::unique_ptr<wire::Decoder> MakeDecoder(std::string_view provider) {
  return std::make_unique<GeminiDecoder>(provider);
}

}  // namespace tenon::gemini
