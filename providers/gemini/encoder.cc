#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "providers/gemini/codec.h"
#include "providers/wire/content.h"
#include "providers/wire/history.h"
#include "runtime/base/text.h"

namespace tenon::gemini {
namespace {

using wire::Piece;
using wire::Turn;

// Google lists its models with this prefix, and takes their names with or without it.
std::string_view BareName(std::string_view model) {
  constexpr std::string_view kPrefix = "models/";
  return model.substr(model.starts_with(kPrefix) ? kPrefix.size() : 0);
}

void WriteMedia(const v1::Media& media, json::Writer& out) {
  out.BeginObject().Key("inlineData").BeginObject().Key("mimeType").String(media.media_type());
  out.Key("data").String(wire::Base64(media)).EndObject().EndObject();
}

// Calls are matched by order, unless the model gave them ids.
void WriteNameAndId(const Piece& piece, const std::string& name, json::Writer& out) {
  out.Key("name").String(WireName(name));
  if (piece.own_id) out.Key("id").String(piece.call_id);
}

void WriteResult(const Piece& piece, json::Writer& out) {
  const v1::ToolResult& result = piece.part->tool_result();
  WriteNameAndId(piece, result.name(), out.BeginObject().Key("functionResponse").BeginObject());
  out.Key("response").BeginObject();
  const std::string& value = result.result_json();
  if (result.has_error()) {
    out.Key("error").String(result.error());
  } else if (value.empty() || absl::StrContains(value, "\"$ref\"")) {
    // In a response, Gemini reads `$ref` as a reference to attached media.
    out.Key("output").String(wire::ResultText(result));
  } else {
    out.Key("output").Raw(value);
  }
  out.EndObject().EndObject().EndObject();
}

void WriteUserParts(const Turn& turn, json::Writer& out) {
  for (const Piece& piece : turn.pieces) {
    if (piece.part->has_tool_result()) WriteResult(piece, out);
  }
  for (const Piece& piece : turn.pieces) {
    const v1::Part& part = *piece.part;
    for (const v1::Media& media : part.tool_result().media()) WriteMedia(media, out);
    if (part.has_media()) WriteMedia(part.media(), out);
    if (part.has_text()) out.BeginObject().Key("text").String(part.text()).EndObject();
  }
}

void WriteModelParts(const wire::Target& target, const Turn& turn, json::Writer& out) {
  bool needs_signature = target.has(wire::kSignedCalls);
  for (const Piece& piece : turn.pieces) {
    const v1::Part& part = *piece.part;
    out.BeginObject();
    if (part.has_tool_call()) {
      WriteNameAndId(piece, part.tool_call().name(), out.Key("functionCall").BeginObject());
      out.Key("args").Raw(part.tool_call().arguments_json()).EndObject();
      // Google's stand-in for a call that another model made.
      if (std::exchange(needs_signature, false) && !piece.data["thoughtSignature"].exists()) {
        out.Key("thoughtSignature").String("skip_thought_signature_validator");
      }
    } else if (part.has_reasoning()) {
      out.Key("text").String(part.reasoning()).Key("thought").Bool(true);
    } else if (part.has_text()) {
      out.Key("text").String(part.text());
    }
    wire::WriteMembersExcept(piece.data, {"functionCall", "text", "thought"}, out);
    out.EndObject();
  }
}

void WriteTools(const ModelRequest& request, json::Writer& out) {
  if (request.tools.empty()) return;
  out.Key("tools").BeginArray().BeginObject().Key("functionDeclarations").BeginArray();
  for (const ToolSpec& tool : request.tools) {
    wire::WriteToolFields(tool, "parametersJsonSchema", out.BeginObject());
    out.EndObject();
  }
  out.EndArray().EndObject().EndArray();

  std::string_view mode = request.tool_choice == ToolChoice::kNone ? "NONE" : "ANY";
  if (request.tool_choice == ToolChoice::kAuto) {
    if (std::ranges::none_of(request.tools, &ToolSpec::strict)) return;
    mode = "VALIDATED";
  }
  out.Key("toolConfig").BeginObject().Key("functionCallingConfig").BeginObject();
  out.Key("mode").String(mode);
  if (request.tool_choice == ToolChoice::kNamed) {
    out.Key("allowedFunctionNames").BeginArray().String(request.chosen_tool).EndArray();
  }
  out.EndObject().EndObject();
}

void WriteThinking(const wire::Target& target, std::string_view effort, json::Writer& out) {
  if (effort.empty()) return;
  out.Key("thinkingConfig").BeginObject().Key("includeThoughts").Bool(effort != "none");
  if (effort == "none" && target.has(wire::kAlwaysThinks)) effort = "low";
  if (target.has(wire::kThinkingBudget)) {
    out.Key("thinkingBudget").Int(wire::ThinkingBudget(effort));
  } else {
    if (effort == "none") effort = "minimal";
    if (effort == "xhigh" || effort == "max") effort = "high";
    out.Key("thinkingLevel").String(absl::AsciiStrToUpper(Absl(effort)));
  }
  out.EndObject();
}

void WriteGenerationConfig(const wire::Target& target, const ModelRequest& request,
                           json::Writer& out) {
  const v1::ModelSettings& settings = *request.settings;
  out.Key("generationConfig").BeginObject();
  if (settings.has_temperature() && target.has(wire::kTemperature)) {
    out.Key("temperature").Double(settings.temperature());
  }
  if (settings.max_output_tokens() > 0)
    out.Key("maxOutputTokens").Int(settings.max_output_tokens());
  WriteThinking(target, settings.reasoning_effort(), out);
  if (!request.output_schema_json.empty()) {
    out.Key("responseMimeType").String("application/json");
    out.Key("responseJsonSchema").Raw(request.output_schema_json);
  }
  out.EndObject();
}

}  // namespace

wire::Encoded Encode(const wire::Target& target, const ModelRequest& request) {
  wire::Encoded encoded{
      .path = absl::StrCat("/models/", Absl(BareName(target.model)), ":streamGenerateContent"),
      .query = "alt=sse"};
  json::Writer out(encoded.body);
  out.BeginObject();
  if (!wire::IsBlank(request.instructions)) {
    out.Key("systemInstruction").BeginObject().Key("parts").BeginArray().BeginObject();
    out.Key("text").String(request.instructions).EndObject().EndArray().EndObject();
  }
  out.Key("contents").BeginArray();
  const wire::History history(request, target.provider, wire::CallIds::kPunctuated);
  for (const Turn& turn : history.turns()) {
    out.BeginObject().Key("role").String(turn.assistant ? "model" : "user");
    out.Key("parts").BeginArray();
    if (turn.assistant) {
      WriteModelParts(target, turn, out);
    } else {
      WriteUserParts(turn, out);
    }
    out.EndArray().EndObject();
  }
  out.EndArray();
  WriteTools(request, out);
  WriteGenerationConfig(target, request, out);
  out.EndObject();
  return encoded;
}

bool AcceptsModel(std::string_view name) {
  name = BareName(name);
  return !name.empty() && std::ranges::all_of(name, [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '.' || c == '_';
  });
}

}  // namespace tenon::gemini
