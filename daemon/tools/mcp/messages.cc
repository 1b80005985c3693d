#include "daemon/tools/mcp/messages.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "daemon/tools/definition.h"
#include "runtime/base/text.h"
#include "runtime/json/writer.h"
#include "runtime/shape/shape.h"

namespace tenon::mcp {
namespace {

constexpr std::string_view kMirrorKey = "x-mcp-header";

std::string CleanText(json::Value value) { return ToUtf8(json::ToText(value)); }

// Text that a header cannot carry as it is travels in Base64.
std::string HeaderValue(std::string_view text) {
  const bool plain = std::ranges::all_of(text, absl::ascii_isprint) && !text.starts_with(' ') &&
                     !text.ends_with(' ') && !text.starts_with("=?base64?");
  if (plain) return std::string(text);
  return absl::StrCat("=?base64?", absl::Base64Escape(Absl(text)), "?=");
}

// Adds the arguments that the schema asks to have in headers too.
void Mirror(json::Value schema, json::Value value, http::Headers& headers) {
  if (!value.exists() || value.is_null()) return;
  if (const std::string_view name = schema[kMirrorKey].string(); !name.empty()) {
    headers.emplace_back(absl::StrCat("mcp-param-", Absl(name)),
                         value.is_string() ? HeaderValue(value.string()) : json::ToText(value));
  }
  for (const auto& [name, property] : schema["properties"].members()) {
    Mirror(property, value[name], headers);
  }
}

// The blocks of a result's `content`, as a model can take them.
struct Content {
  void Add(json::Value block) {
    const std::string_view type = block["type"].string();
    const json::Value item = type == "resource" ? block["resource"] : block;
    const json::Value bytes = item[type == "resource" ? "blob" : "data"];
    if (item["text"].is_string()) {
      texts.push_back(ToUtf8(item["text"].string()));
    } else if (bytes.is_string()) {
      AddMedia(ToUtf8(item["mimeType"].string()), bytes.string());
    } else {
      texts.push_back(CleanText(block));
    }
  }

  void AddMedia(const std::string& type, std::string_view base64) {
    constexpr std::array kShown = {"image/png", "image/jpeg", "image/gif", "image/webp",
                                   "application/pdf"};
    std::string data;
    if (!absl::Base64Unescape(Absl(base64), &data)) {
      texts.push_back(absl::StrCat("[", type, " content that is not valid Base64 was left out]"));
    } else if (std::ranges::find(kShown, type) != kShown.end()) {
      v1::Media& added = *media.Add();
      added.set_media_type(type);
      added.set_data(std::move(data));
    } else if (type.starts_with("text/") || type == "application/json") {
      texts.push_back(ToUtf8(data));
    } else {
      texts.push_back(absl::StrCat("[", data.size(), " bytes of ", type, " were left out]"));
    }
  }

  std::vector<std::string> texts;
  google::protobuf::RepeatedPtrField<v1::Media> media;
};

}  // namespace

google::protobuf::RepeatedPtrField<v1::Tool> ReadTools(json::Value tools) {
  google::protobuf::RepeatedPtrField<v1::Tool> read;
  for (const json::Value entry : tools.items()) {
    if (entry["execution"]["taskSupport"].string() == "required") continue;
    v1::Tool& tool = *read.Add();
    tool.set_name(ToUtf8(entry["name"].string()));
    tool.set_description(
        ToUtf8(entry[entry["description"].is_string() ? "description" : "title"].string()));
    if (entry["inputSchema"].is_object()) {
      tool.set_input_schema_json(CleanText(entry["inputSchema"]));
    }
    if (entry["outputSchema"].is_object()) {
      tool.set_result_schema_json(CleanText(entry["outputSchema"]));
    }
    const json::Value hints = entry["annotations"];
    tool.set_idempotent(hints["readOnlyHint"].is_true() || hints["idempotentHint"].is_true());
  }
  return read;
}

Request CallRequest(const ToolInvocation& call, bool with_context) {
  // In JSON text a line break can only be white space.
  std::string arguments(call.arguments_json);
  std::erase_if(arguments, [](char c) { return c == '\n' || c == '\r'; });
  Request request{.method = "tools/call"};
  request.params.emplace_back("name", json::Quote(call.tool.name));
  request.params.emplace_back("arguments", std::move(arguments));

  request.meta.emplace_back("tenon/idempotencyKey", json::Quote(call.idempotency_key));
  if (with_context) request.meta.emplace_back("tenon/context", tools::ContextJson(call));
  for (const char* key : tools::kTraceKeys) {
    const auto found = call.metadata.find(key);
    if (found != call.metadata.end()) {
      request.meta.emplace_back(key, json::Quote(ToUtf8(found->second)));
    }
  }

  request.mirrored.emplace_back("mcp-name", HeaderValue(call.tool.name));
  if (const std::string& text = call.tool.input->json(); text.find(kMirrorKey) != text.npos) {
    json::Document schema;
    json::Document value;
    if (schema.Parse(text).ok() && value.Parse(call.arguments_json).ok()) {
      Mirror(schema.root(), value.root(), request.mirrored);
    }
  }
  return request;
}

v1::ToolResult ReadResult(json::Value result, bool json_is_expected) {
  if (const json::Value type = result["resultType"]; type.exists() && type.string() != "complete") {
    return tools::ErrorResult(absl::StrCat("the tool did not finish: it answered ", CleanText(type),
                                           ", which Tenon does not support"));
  }
  Content content;
  for (const json::Value block : result["content"].items()) content.Add(block);
  const std::string text = absl::StrJoin(content.texts, "\n");
  const json::Value structured = result["structuredContent"];
  const bool has_structure = structured.exists() && !structured.is_null();

  v1::ToolResult read;
  read.mutable_media()->Swap(&content.media);
  if (result["isError"].is_true()) {
    read.set_error(!text.empty()   ? text
                   : has_structure ? CleanText(structured)
                                   : "the tool failed");
  } else if (has_structure) {
    read.set_result_json(CleanText(structured));
  } else {
    read.set_result_json(json_is_expected ? tools::TextAsJson(text) : json::Quote(text));
  }
  return read;
}

}  // namespace tenon::mcp
