#include <algorithm>
#include <string>
#include <vector>

#include "providers/openai_chat/codec.h"
#include "providers/wire/content.h"
#include "providers/wire/history.h"

namespace tenon::openai_chat {
namespace {

using wire::Piece;
using wire::Turn;

class Encoder {
 public:
  Encoder(const wire::Target& target, const ModelRequest& request, std::string& body)
      : target_(target), request_(request), mistral_(target.has(wire::kMistralChat)), out_(body) {}

  void Write() {
    out_.BeginObject().Key("model").String(target_.model).Key("stream").Bool(true);
    if (!mistral_) out_.Key("stream_options").Raw(R"({"include_usage":true})");
    WriteMessages();
    WriteSettings(WriteTools());
    if (!request_.output_schema_json.empty()) {
      out_.Key("response_format").BeginObject().Key("type").String("json_schema");
      wire::WriteOutputSchemaFields(request_.output_schema_json,
                                    out_.Key("json_schema").BeginObject());
      out_.EndObject().EndObject();
    }
    out_.EndObject();
  }

 private:
  json::Writer& BeginMessage(std::string_view role) {
    return out_.BeginObject().Key("role").String(role);
  }

  void WriteMessages() {
    out_.Key("messages").BeginArray();
    if (!wire::IsBlank(request_.instructions)) {
      BeginMessage("system").Key("content").String(request_.instructions).EndObject();
    }
    const wire::History history(
        request_, target_.provider,
        mistral_ ? wire::CallIds::kNineCharacters : wire::CallIds::kPunctuated);
    for (const Turn& turn : history.turns()) {
      if (turn.assistant) {
        WriteAssistant(turn);
      } else {
        WriteResultsAndUser(turn);
      }
    }
    out_.EndArray();
  }

  // A tool message holds only text, so the media of results go into the user message after them.
  void WriteResultsAndUser(const Turn& turn) {
    struct Content {
      std::string text;
      const v1::Media* media = nullptr;
    };
    std::vector<Content> contents;
    for (const Piece& piece : turn.pieces) {
      const v1::Part& part = *piece.part;
      if (part.has_tool_result()) {
        const v1::ToolResult& result = part.tool_result();
        BeginMessage("tool").Key("tool_call_id").String(piece.call_id);
        out_.Key("content").String(wire::ResultText(result)).EndObject();
        if (!result.media().empty()) contents.push_back({"From tool call " + piece.call_id + ":"});
        for (const v1::Media& media : result.media()) contents.push_back({.media = &media});
      } else if (part.has_media()) {
        contents.push_back({.media = &part.media()});
      } else if (contents.empty() || contents.back().media != nullptr) {
        contents.push_back({part.text()});
      } else {
        contents.back().text.append("\n\n").append(part.text());
      }
    }
    if (contents.empty()) return;
    if (mistral_ && turn.pieces.front().part->has_tool_result()) {
      BeginMessage("assistant").Key("content").String("OK").EndObject();
    }
    BeginMessage("user").Key("content");
    // Some chat templates take nothing but a string.
    if (contents.size() == 1 && contents[0].media == nullptr) {
      out_.String(contents[0].text).EndObject();
      return;
    }
    out_.BeginArray();
    for (const Content& content : contents) {
      if (content.media == nullptr) {
        WriteText(content.text);
      } else {
        WriteMedia(*content.media);
      }
    }
    out_.EndArray().EndObject();
  }

  void WriteText(std::string_view text) {
    out_.BeginObject().Key("type").String("text").Key("text").String(text).EndObject();
  }

  void WriteMedia(const v1::Media& media) {
    const std::string url = wire::DataUrl(media);
    out_.BeginObject().Key("type");
    if (!wire::IsPdf(media)) {
      out_.String("image_url").Key("image_url").BeginObject().Key("url").String(url).EndObject();
    } else if (mistral_) {
      out_.String("document_url").Key("document_url").String(url);
    } else {
      out_.String("file").Key("file").BeginObject().Key("filename").String(wire::Filename(media));
      out_.Key("file_data").String(url).EndObject();
    }
    out_.EndObject();
  }

  void WriteAssistant(const Turn& turn) {
    std::string text;
    const Piece* reasoning = nullptr;
    bool has_calls = false;
    for (const Piece& piece : turn.pieces) {
      text += piece.part->text();
      if (piece.part->has_reasoning()) reasoning = &piece;
      has_calls |= piece.part->has_tool_call();
    }
    const json::Value data = reasoning == nullptr ? json::Value() : reasoning->data;
    const std::string_view field = data["field"].string();

    BeginMessage("assistant").Key("content");
    if (field == "thinking") {
      out_.BeginArray().BeginObject().Key("type").String("thinking").Key("thinking").BeginArray();
      WriteText(reasoning->part->reasoning());
      out_.EndArray().EndObject();
      if (!text.empty()) WriteText(text);
      out_.EndArray();
    } else if (text.empty() && has_calls) {
      out_.Null();
    } else {
      out_.String(text);
    }
    if (field == "reasoning_content" || field == "reasoning") {
      out_.Key(field).String(reasoning->part->reasoning());
    } else if (data["reasoning_details"].is_array()) {
      out_.Key("reasoning_details").Write(data["reasoning_details"]);
    } else if (has_calls && target_.has(wire::kReasoningWithCalls)) {
      out_.Key("reasoning_content").String("");
    }
    if (has_calls) WriteCalls(turn);
    out_.EndObject();
  }

  void WriteCalls(const Turn& turn) {
    out_.Key("tool_calls").BeginArray();
    for (const Piece& piece : turn.pieces) {
      if (!piece.part->has_tool_call()) continue;
      const v1::ToolCall& call = piece.part->tool_call();
      out_.BeginObject().Key("id").String(piece.call_id).Key("type").String("function");
      out_.Key("function").BeginObject().Key("name").String(WireName(call.name()));
      out_.Key("arguments").String(call.arguments_json()).EndObject();
      wire::WriteMembersExcept(piece.data, {"id", "type", "function"}, out_);
      out_.EndObject();
    }
    out_.EndArray();
  }

  // Returns whether it wrote any.
  bool WriteTools() {
    const ToolChoice choice = request_.tool_choice;
    const bool exact = target_.has(wire::kExactToolChoice);
    if (request_.tools.empty() || (choice == ToolChoice::kNone && !exact)) return false;
    out_.Key("tools").BeginArray();
    for (const ToolSpec& tool : request_.tools) {
      if (choice == ToolChoice::kNamed && !exact && tool.name != request_.chosen_tool) continue;
      out_.BeginObject().Key("type").String("function").Key("function").BeginObject();
      wire::WriteToolFields(tool, "parameters", out_);
      if (tool.strict) out_.Key("strict").Bool(true);
      out_.EndObject().EndObject();
    }
    out_.EndArray();

    if (choice == ToolChoice::kNone) {
      out_.Key("tool_choice").String("none");
    } else if (choice == ToolChoice::kNamed && exact) {
      out_.Key("tool_choice").BeginObject().Key("type").String("function").Key("function");
      out_.BeginObject().Key("name").String(request_.chosen_tool).EndObject().EndObject();
    } else if (choice != ToolChoice::kAuto) {
      out_.Key("tool_choice").String(mistral_ ? "any" : "required");
    }
    return true;
  }

  void WriteSettings(bool has_tools) {
    const v1::ModelSettings& settings = *request_.settings;
    std::string_view effort = settings.reasoning_effort();
    if (effort.empty() && has_tools && target_.has(wire::kToolsNeedNoEffort)) effort = "none";
    if (!effort.empty() && target_.has(wire::kNestedEffort)) {
      out_.Key("reasoning").BeginObject().Key("effort").String(effort).EndObject();
    } else if (!effort.empty()) {
      out_.Key("reasoning_effort").String(effort);
    }
    if (settings.has_temperature() && target_.TakesTemperature(effort)) {
      out_.Key("temperature").Double(settings.temperature());
    }
    if (settings.max_output_tokens() > 0) {
      out_.Key(target_.has(wire::kMaxCompletionTokens) ? "max_completion_tokens" : "max_tokens");
      out_.Int(settings.max_output_tokens());
    }
  }

  const wire::Target& target_;
  const ModelRequest& request_;
  const bool mistral_;
  json::Writer out_;
};

}  // namespace

wire::Encoded Encode(const wire::Target& target, const ModelRequest& request) {
  wire::Encoded encoded{.path = "/chat/completions"};
  Encoder(target, request, encoded.body).Write();
  return encoded;
}

}  // namespace tenon::openai_chat
