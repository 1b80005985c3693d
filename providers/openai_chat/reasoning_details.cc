#include "providers/openai_chat/reasoning_details.h"

#include <string_view>

namespace tenon::openai_chat {
namespace {

// The member that streams in an entry of this type; empty if the entry comes whole.
std::string_view TextKey(std::string_view type) {
  if (type == "reasoning.text") return "text";
  return type == "reasoning.summary" ? "summary" : "";
}

}  // namespace

size_t ReasoningDetails::Add(json::Value fragment) {
  const std::string_view type = fragment["type"].string();
  const std::string_view text_key = TextKey(type);
  const int64_t index = fragment["index"].integer();
  size_t kept = 0;
  if (text_key.empty() || entries_.empty() || entries_.back().type != type ||
      entries_.back().index != index || entries_.back().members.contains("signature")) {
    entries_.push_back({std::string(type), index});
    kept += sizeof(Entry) + type.size();
  }
  Entry& entry = entries_.back();
  for (const auto& [key, value] : fragment.members()) {
    if (!text_key.empty() && key == text_key) {
      kept += entry.text.Append(value.string()).size();
    } else if (!value.is_null() && !(value.is_string() && value.string().empty()) &&
               !entry.members.contains(key)) {
      kept += key.size() + entry.members.emplace(key, json::ToText(value)).first->second.size();
    }
  }
  return kept;
}

void ReasoningDetails::Write(json::Writer& out) const {
  out.BeginArray();
  for (const Entry& entry : entries_) {
    out.BeginObject();
    for (const auto& [key, value] : entry.members) out.Key(key).Raw(value);
    if (const std::string_view key = TextKey(entry.type); !key.empty()) {
      out.Key(key).String(entry.text.text());
    }
    out.EndObject();
  }
  out.EndArray();
}

}  // namespace tenon::openai_chat
