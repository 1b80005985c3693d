#include <span>
#include <string>

#include "providers/openai_responses/codec.h"
#include "providers/wire/content.h"
#include "providers/wire/history.h"

namespace tenon::openai_responses {
namespace {

using wire::Piece;
using wire::Turn;

bool IsReasoningItem(const Piece& piece) { return piece.data["type"].string() == "reasoning"; }

bool IsReplayable(const Piece& piece) {
  if (piece.part->has_text()) return !wire::IsBlank(piece.part->text());
  // Nothing is stored, so an id alone would refer to nothing.
  if (IsReasoningItem(piece)) {
    return !piece.data["encrypted_content"].string().empty() || piece.data["content"][0].exists();
  }
  return piece.part->has_tool_call() || piece.data["type"].is_string();
}

void WriteText(std::string_view text, json::Writer& out) {
  out.BeginObject().Key("type").String("input_text").Key("text").String(text).EndObject();
}

void WriteMedia(const v1::Media& media, json::Writer& out) {
  out.BeginObject().Key("type");
  if (wire::IsPdf(media)) {
    out.String("input_file").Key("filename").String(wire::Filename(media)).Key("file_data");
  } else {
    out.String("input_image").Key("detail").String("auto").Key("image_url");
  }
  out.String(wire::DataUrl(media)).EndObject();
}

void WriteResult(std::string_view call_id, const v1::ToolResult& result, json::Writer& out) {
  out.BeginObject().Key("type").String("function_call_output").Key("call_id").String(call_id);
  const std::string text = wire::ResultText(result);
  if (result.media().empty()) {
    out.Key("output").String(text).EndObject();
    return;
  }
  out.Key("output").BeginArray();
  if (!wire::IsBlank(text)) WriteText(text, out);
  for (const v1::Media& media : result.media()) WriteMedia(media, out);
  out.EndArray().EndObject();
}

void WriteResultsAndUser(const Turn& turn, json::Writer& out) {
  bool has_message = false;
  for (const Piece& piece : turn.pieces) {
    const v1::Part& part = *piece.part;
    if (part.has_tool_result()) WriteResult(piece.call_id, part.tool_result(), out);
    has_message |= !part.has_tool_result();
  }
  if (!has_message) return;
  out.BeginObject().Key("role").String("user").Key("content").BeginArray();
  for (const Piece& piece : turn.pieces) {
    if (piece.part->has_media()) WriteMedia(piece.part->media(), out);
    if (piece.part->has_text()) WriteText(piece.part->text(), out);
  }
  out.EndArray().EndObject();
}

void WriteItem(const Piece& piece, json::Writer& out) {
  const v1::Part& part = *piece.part;
  out.BeginObject();
  if (part.has_tool_call()) {
    out.Key("type").String("function_call").Key("call_id").String(piece.call_id);
    out.Key("name").String(WireName(part.tool_call().name()));
    out.Key("arguments").String(part.tool_call().arguments_json());
    wire::WriteMembersExcept(piece.data, {"type", "call_id", "name", "arguments"}, out);
  } else if (part.has_text() && piece.data.exists()) {
    out.Key("type").String("message").Key("role").String("assistant").Key("content").BeginArray();
    out.BeginObject().Key("type").String("output_text").Key("text").String(part.text());
    out.Key("annotations").Raw("[]").EndObject().EndArray();
    wire::WriteMembersExcept(piece.data, {"type", "role", "content"}, out);
  } else if (part.has_text()) {
    out.Key("role").String("assistant").Key("content").String(part.text());
  } else {
    wire::WriteMembersExcept(piece.data, {}, out);
  }
  out.EndObject();
}

void WriteAssistant(const Turn& turn, json::Writer& out) {
  // Reasoning is refused unless the item that it led to follows.
  std::span<const Piece> pieces = turn.pieces;
  while (!pieces.empty() && (IsReasoningItem(pieces.back()) || !IsReplayable(pieces.back()))) {
    pieces = pieces.first(pieces.size() - 1);
  }
  for (const Piece& piece : pieces) {
    if (IsReplayable(piece)) WriteItem(piece, out);
  }
}

void WriteTools(const ModelRequest& request, json::Writer& out) {
  if (request.tools.empty()) return;
  out.Key("tools").BeginArray();
  for (const ToolSpec& tool : request.tools) {
    wire::WriteToolFields(tool, "parameters", out.BeginObject().Key("type").String("function"));
    // Left unsaid, the server makes the schema strict, and optional parameters required.
    out.Key("strict").Bool(tool.strict).EndObject();
  }
  out.EndArray();
  if (request.tool_choice == ToolChoice::kNamed) {
    out.Key("tool_choice").BeginObject().Key("type").String("function");
    out.Key("name").String(request.chosen_tool).EndObject();
  } else if (request.tool_choice != ToolChoice::kAuto) {
    out.Key("tool_choice").String(request.tool_choice == ToolChoice::kNone ? "none" : "required");
  }
}

void WriteSettings(const wire::Target& target, const v1::ModelSettings& settings,
                   json::Writer& out) {
  const std::string& effort = settings.reasoning_effort();
  if (!effort.empty()) {
    out.Key("reasoning").BeginObject().Key("effort").String(effort);
    if (effort != "none") out.Key("summary").String("auto");
    out.EndObject();
  }
  if (target.has(wire::kReasons) || !effort.empty()) {
    out.Key("include").Raw(R"(["reasoning.encrypted_content"])");
  }
  if (settings.has_temperature() && target.TakesTemperature(effort)) {
    out.Key("temperature").Double(settings.temperature());
  }
  if (settings.max_output_tokens() > 0) {
    out.Key("max_output_tokens").Int(settings.max_output_tokens());
  }
}

}  // namespace

wire::Encoded Encode(const wire::Target& target, const ModelRequest& request) {
  wire::Encoded encoded{.path = "/responses"};
  json::Writer out(encoded.body);
  out.BeginObject().Key("model").String(target.model);
  out.Key("stream").Bool(true).Key("store").Bool(false);
  if (!wire::IsBlank(request.instructions)) out.Key("instructions").String(request.instructions);
  out.Key("input").BeginArray();
  const wire::History history(request, target.provider);
  for (const Turn& turn : history.turns()) {
    (turn.assistant ? WriteAssistant : WriteResultsAndUser)(turn, out);
  }
  out.EndArray();
  WriteTools(request, out);
  if (!request.output_schema_json.empty()) {
    out.Key("text").BeginObject().Key("format").BeginObject().Key("type").String("json_schema");
    wire::WriteOutputSchemaFields(request.output_schema_json, out);
    out.EndObject().EndObject();
  }
  WriteSettings(target, *request.settings, out);
  out.EndObject();
  return encoded;
}

}  // namespace tenon::openai_responses
