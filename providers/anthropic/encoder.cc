#include <algorithm>
#include <span>
#include <string>

#include "providers/anthropic/codec.h"
#include "providers/wire/content.h"
#include "providers/wire/history.h"

namespace tenon::anthropic {
namespace {

using wire::Piece;
using wire::Turn;

// Whether the piece is a block that Anthropic takes back.
bool IsReplayable(const Piece& piece) {
  const v1::Part& part = *piece.part;
  if (part.has_text()) return !wire::IsBlank(part.text());
  return part.has_tool_call() || piece.data["type"].is_string();
}

class Encoder {
 public:
  Encoder(const wire::Target& target, const ModelRequest& request, json::Writer& out)
      : target_(target), request_(request), settings_(*request.settings), out_(out) {}

  void Write() {
    const uint32_t limit = settings_.max_output_tokens() > 0 ? settings_.max_output_tokens()
                                                             : target_.max_output_tokens;
    out_.Key("max_tokens").Int(limit);
    const bool has_system = !wire::IsBlank(request_.instructions);
    WriteTools(/*mark=*/!has_system);
    if (has_system) {
      out_.Key("system").BeginArray().BeginObject();
      WriteText(request_.instructions);
      MarkForCache();
      out_.EndObject().EndArray();
    }
    WriteMessages();

    std::string_view effort = settings_.reasoning_effort();
    bool thinks = false;
    if (target_.has(wire::kThinkingBudget)) {
      thinks = WriteThinkingBudget(limit);
      effort = "";
    } else {
      thinks = WriteAdaptiveThinking();
      if (effort == "none" && !thinks) effort = "";
      if (effort == "none" || effort == "minimal") effort = "low";
    }
    if (settings_.has_temperature() && target_.has(wire::kTemperature) && !thinks) {
      out_.Key("temperature").Double(settings_.temperature());
    }
    WriteOutputConfig(effort);
  }

 private:
  void MarkForCache() {
    if (target_.has(wire::kPromptCaching)) out_.Key("cache_control").Raw(R"({"type":"ephemeral"})");
  }

  bool ForcesTool() const {
    return !request_.tools.empty() && (request_.tool_choice == ToolChoice::kRequired ||
                                       request_.tool_choice == ToolChoice::kNamed);
  }

  void WriteTools(bool mark) {
    if (request_.tools.empty()) return;
    out_.Key("tools").BeginArray();
    for (const ToolSpec& tool : request_.tools) {
      wire::WriteToolFields(tool, "input_schema", out_.BeginObject());
      if (tool.strict) out_.Key("strict").Bool(true);
      if (mark && &tool == &request_.tools.back()) MarkForCache();
      out_.EndObject();
    }
    out_.EndArray();
    if (request_.tool_choice == ToolChoice::kAuto) return;
    out_.Key("tool_choice").BeginObject().Key("type");
    if (request_.tool_choice == ToolChoice::kNamed) {
      out_.String("tool").Key("name").String(request_.chosen_tool);
    } else {
      out_.String(request_.tool_choice == ToolChoice::kNone ? "none" : "any");
    }
    out_.EndObject();
  }

  void WriteMessages() {
    const wire::History history(request_, target_.provider);
    const std::span<const Turn> turns = history.turns();
    // Writing to the cache costs extra, which a lone question would never earn back.
    const bool continues = turns.size() > 1 || !request_.tools.empty();
    out_.Key("messages").BeginArray();
    for (const Turn& turn : turns) {
      out_.BeginObject().Key("role").String(turn.assistant ? "assistant" : "user");
      out_.Key("content").BeginArray();
      if (turn.assistant) {
        WriteAssistant(turn, /*paused=*/&turn == &turns.back());
      } else {
        WriteUser(turn, /*mark=*/continues && &turn == &turns.back());
      }
      out_.EndArray().EndObject();
    }
    out_.EndArray();
  }

  void WriteUser(const Turn& turn, bool mark) {
    for (const Piece& piece : turn.pieces) {
      out_.BeginObject();
      if (piece.part->has_tool_result()) {
        WriteResult(piece.call_id, piece.part->tool_result());
      } else if (piece.part->has_media()) {
        WriteMedia(piece.part->media());
      } else {
        WriteText(piece.part->text());
      }
      if (mark && &piece == &turn.pieces.back()) MarkForCache();
      out_.EndObject();
    }
  }

  void WriteAssistant(const Turn& turn, bool paused) {
    std::span<const Piece> pieces = turn.pieces;
    // A finished message may not end in thinking.
    while (!paused && !pieces.empty() && pieces.back().part->has_reasoning()) {
      pieces = pieces.first(pieces.size() - 1);
    }
    for (const Piece& piece : pieces) {
      if (!IsReplayable(piece)) continue;
      out_.BeginObject();
      if (piece.part->has_text()) {
        WriteText(piece.part->text());
        wire::WriteMembersExcept(piece.data, {"type", "text"}, out_);
      } else if (piece.part->has_tool_call()) {
        const v1::ToolCall& call = piece.part->tool_call();
        out_.Key("type").String("tool_use").Key("id").String(piece.call_id);
        out_.Key("name").String(WireName(call.name())).Key("input").Raw(call.arguments_json());
        wire::WriteMembersExcept(piece.data, {"type", "id", "name", "input"}, out_);
      } else {
        wire::WriteMembersExcept(piece.data, {}, out_);
      }
      out_.EndObject();
    }
  }

  void WriteText(std::string_view text) {
    out_.Key("type").String("text").Key("text").String(text);
  }

  void WriteMedia(const v1::Media& media) {
    const bool pdf = wire::IsPdf(media);
    out_.Key("type").String(pdf ? "document" : "image");
    if (pdf && !media.filename().empty()) out_.Key("title").String(media.filename());
    out_.Key("source").BeginObject().Key("type").String("base64");
    out_.Key("media_type").String(media.media_type());
    out_.Key("data").String(wire::Base64(media)).EndObject();
  }

  void WriteResult(std::string_view call_id, const v1::ToolResult& result) {
    out_.Key("type").String("tool_result").Key("tool_use_id").String(call_id);
    if (result.has_error()) out_.Key("is_error").Bool(true);
    const std::string text = wire::ResultText(result);
    if (result.media().empty()) {
      if (!wire::IsBlank(text)) out_.Key("content").String(text);
      return;
    }
    out_.Key("content").BeginArray();
    if (!wire::IsBlank(text)) {
      out_.BeginObject();
      WriteText(text);
      out_.EndObject();
    }
    for (const v1::Media& media : result.media()) {
      out_.BeginObject();
      WriteMedia(media);
      out_.EndObject();
    }
    out_.EndArray();
  }

  // These two return whether the model will think.
  bool WriteThinkingBudget(uint32_t limit) {
    const uint32_t least = wire::ThinkingBudget("minimal");
    const std::string& effort = settings_.reasoning_effort();
    // The budget must be under the limit, and does not go with a forced tool.
    if (effort.empty() || effort == "none" || limit <= least || ForcesTool()) return false;
    out_.Key("thinking").BeginObject().Key("type").String("enabled").Key("budget_tokens");
    out_.Int(std::max(least, std::min(wire::ThinkingBudget(effort), limit / 2))).EndObject();
    return true;
  }

  bool WriteAdaptiveThinking() {
    const std::string& effort = settings_.reasoning_effort();
    if (effort == "none" && !target_.has(wire::kAlwaysThinks)) {
      out_.Key("thinking").Raw(R"({"type":"disabled"})");
      return false;
    }
    if (effort.empty() && !target_.has(wire::kBoundThinking)) return false;
    out_.Key("thinking").BeginObject().Key("type").String("adaptive");
    if (!effort.empty() && effort != "none") out_.Key("display").String("summarized");
    // Repairs, a change of tools and trimmed history would otherwise void the signatures.
    if (target_.has(wire::kBoundThinking)) {
      out_.Key("block_binding").Raw(R"({"prefix_mismatch_behavior":"drop_block"})");
    }
    out_.EndObject();
    return true;
  }

  void WriteOutputConfig(std::string_view effort) {
    if (effort.empty() && request_.output_schema_json.empty()) return;
    out_.Key("output_config").BeginObject();
    if (!effort.empty()) out_.Key("effort").String(effort);
    if (!request_.output_schema_json.empty()) {
      out_.Key("format").BeginObject().Key("type").String("json_schema");
      out_.Key("schema").Raw(request_.output_schema_json).EndObject();
    }
    out_.EndObject();
  }

  const wire::Target& target_;
  const ModelRequest& request_;
  const v1::ModelSettings& settings_;
  json::Writer& out_;
};

}  // namespace

std::string_view WriteRequestFields(const wire::Target& target, const ModelRequest& request,
                                    json::Writer& out) {
  Encoder(target, request, out).Write();
  return target.has(wire::kBoundThinking) ? "thinking-binding-controls-2026-08-01" : "";
}

wire::Encoded Encode(const wire::Target& target, const ModelRequest& request) {
  wire::Encoded encoded{.path = "/messages", .headers = {{"anthropic-version", "2023-06-01"}}};
  json::Writer out(encoded.body);
  out.BeginObject().Key("model").String(target.model).Key("stream").Bool(true);
  const std::string_view beta = WriteRequestFields(target, request, out);
  out.EndObject();
  if (!beta.empty()) encoded.headers.emplace_back("anthropic-beta", beta);
  return encoded;
}

}  // namespace tenon::anthropic
