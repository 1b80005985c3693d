#include "daemon/config/keys.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/str_cat.h"
#include "daemon/system/words.h"
#include "runtime/base/text.h"
#include "tenon/v1/tool.pb.h"

namespace tenon::config {
namespace {

namespace pb = google::protobuf;

constexpr std::string_view kJsonSuffix = "_json";

// What other agent frameworks call a field.
constexpr auto kSynonyms = std::to_array<Rename>({{"instructions", "prompt"},
                                                  {"instructions", "system"},
                                                  {"instructions", "system_prompt"},
                                                  {"output_schema", "schema"},
                                                  {"output_schema", "response_format"},
                                                  {"input_schema", "parameters"},
                                                  {"max_output_tokens", "max_tokens"},
                                                  {"exec", "command"},
                                                  {"base_url", "url"}});

std::vector<std::string_view> KeysOf(const pb::Descriptor& type, std::span<const Rename> renames) {
  std::vector<std::string_view> keys;
  keys.reserve(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) keys.push_back(KeyOf(*type.field(i), renames));
  return keys;
}

// The field that `key` names, in its own words or another framework's.
const pb::FieldDescriptor* FindMeant(const pb::Descriptor& type, std::string_view key) {
  for (const Rename& synonym : kSynonyms) {
    const pb::FieldDescriptor* field =
        synonym.key == key ? FindField(type, synonym.field) : nullptr;
    if (field != nullptr) return field;
  }
  return FindField(type, key);
}

}  // namespace

bool HoldsJson(const pb::FieldDescriptor& field) { return field.name().ends_with(kJsonSuffix); }

bool IsLoadable(const pb::FieldDescriptor& field) {
  return field.name() == "instructions" || field.name() == "text";
}

bool IsVerbatim(const pb::FieldDescriptor& field) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"description", "message", "pattern", "replacement", "title"});
  return IsLoadable(field) || std::ranges::find(kNames, field.name()) != kNames.end();
}

bool NamesVariable(const pb::FieldDescriptor& field) { return field.name().ends_with("_env"); }

bool MustNotBeEmpty(const pb::FieldDescriptor& field) {
  return field.name() == "allow" || field.full_name() == "tenon.v1.Config.tokens" ||
         field.full_name() == "tenon.v1.Token.agents";
}

std::string_view MainKey(const pb::Descriptor& type, std::string_view text) {
  if (&type == v1::ToolSource::descriptor()) return "use";
  if (&type == v1::GrpcMethod::descriptor()) return "method";
  if (&type == v1::ProtobufFiles::descriptor()) {
    return text.ends_with(".proto") ? "proto" : "descriptor_set";
  }
  if (&type == v1::McpServer::descriptor()) {
    const std::string expanded = ExpandVariables(text).value_or("");
    return expanded.starts_with("http://") || expanded.starts_with("https://") ? "url" : "command";
  }
  return "";
}

std::string_view KeyOf(const pb::FieldDescriptor& field, std::span<const Rename> renames) {
  std::string_view name = field.name();
  for (const Rename& rename : renames) {
    if (rename.field == name) return rename.key;
  }
  if (HoldsJson(field)) name.remove_suffix(kJsonSuffix.size());
  return name;
}

const pb::FieldDescriptor* FindField(const pb::Descriptor& type, std::string_view key,
                                     std::span<const Rename> renames) {
  for (int i = 0; i < type.field_count(); ++i) {
    if (KeyOf(*type.field(i), renames) == key) return type.field(i);
  }
  return nullptr;
}

std::string ListKeys(const pb::Descriptor& type, std::span<const Rename> renames) {
  std::string list;
  for (const std::string_view key : KeysOf(type, renames)) {
    absl::StrAppend(&list, list.empty() ? "" : ", ", Absl(key));
  }
  return list;
}

std::string ExplainUnknownKey(const pb::Descriptor& type, std::string_view key,
                              std::span<const Rename> renames) {
  if (const pb::FieldDescriptor* field = FindMeant(type, key)) {
    return absl::StrCat("unknown key (did you mean \"", Absl(KeyOf(*field, renames)), "\"?)");
  }
  if (FindField(type, absl::StrCat(Absl(key), "_env")) != nullptr) {
    return absl::StrCat("unknown key; put the value in an environment variable, and name that in `",
                        Absl(key), "_env`");
  }
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor& group = *type.field(i);
    if (group.message_type() == nullptr || group.is_repeated()) continue;
    if (const pb::FieldDescriptor* field = FindMeant(*group.message_type(), key)) {
      return absl::StrCat("unknown key here; write `", Absl(KeyOf(*field)), "` under `",
                          Absl(KeyOf(group, renames)), "`");
    }
  }
  const std::string guess = DidYouMean(key, KeysOf(type, renames));
  return "unknown key" + (guess.empty() ? "; the keys here are " + ListKeys(type, renames) : guess);
}

}  // namespace tenon::config
