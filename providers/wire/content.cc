#include "providers/wire/content.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "runtime/json/document.h"

namespace tenon::wire {

std::string ResultText(const v1::ToolResult& result) {
  if (result.has_error()) return "Error: " + result.error();
  const std::string& text = result.result_json();
  json::Document document;
  if (absl::StripLeadingAsciiWhitespace(text).substr(0, 1) == "\"" && document.Parse(text).ok()) {
    return std::string(document.root().string());
  }
  return text;
}

bool IsPdf(const v1::Media& media) { return media.media_type() == "application/pdf"; }

std::string Base64(const v1::Media& media) { return absl::Base64Escape(media.data()); }

std::string DataUrl(const v1::Media& media) {
  return absl::StrCat("data:", media.media_type(), ";base64,", Base64(media));
}

std::string_view Filename(const v1::Media& media) {
  return media.filename().empty() ? std::string_view("document.pdf") : media.filename();
}

void WriteToolFields(const ToolSpec& tool, std::string_view schema_key, json::Writer& out) {
  out.Key("name").String(tool.name);
  if (!tool.description.empty()) out.Key("description").String(tool.description);
  out.Key(schema_key).Raw(tool.schema_json);
}

void WriteOutputSchemaFields(std::string_view schema_json, json::Writer& out) {
  out.Key("name").String("answer").Key("strict").Bool(true).Key("schema").Raw(schema_json);
}

void WriteMembersExcept(json::Value object, std::initializer_list<std::string_view> except,
                        json::Writer& out) {
  for (const json::Member& member : object.members()) {
    if (std::ranges::find(except, member.key) == except.end()) {
      out.Key(member.key).Write(member.value);
    }
  }
}

std::string MembersExcept(json::Value object, std::initializer_list<std::string_view> except) {
  std::string text;
  json::Writer out(text);
  WriteMembersExcept(object, except, out.BeginObject());
  out.EndObject();
  return text == "{}" ? "" : text;
}

uint32_t ThinkingBudget(std::string_view effort) {
  // The least that Claude takes, up to the most that every Gemini model does.
  constexpr std::pair<std::string_view, uint32_t> kBudgets[] = {
      {"none", 0}, {"minimal", 1024}, {"low", 2048}, {"medium", 8192}, {"high", 16384}};
  for (const auto& [name, tokens] : kBudgets) {
    if (name == effort) return tokens;
  }
  return 24576;
}

}  // namespace tenon::wire
