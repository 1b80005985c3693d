#include "daemon/config/reader.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "daemon/config/reference.h"
#include "daemon/config/scalar.h"
#include "daemon/system/words.h"
#include "google/protobuf/duration.pb.h"
#include "tenon/v1/tool.pb.h"

namespace tenon::config {
namespace {

namespace pb = google::protobuf;

// The message does not quote the text, which may be a key that was pasted in.
absl::Status CheckVariableName(std::string_view text) {
  const auto is_word = [](char letter) { return letter == '_' || absl::ascii_isalnum(letter); };
  if (!text.empty() && std::ranges::all_of(text, is_word)) return absl::OkStatus();
  return InvalidArgument("expected the name of an environment variable, such as MY_KEY, ",
                         text.starts_with('$') ? "without the $" : "not its value");
}

// Like Node::Describe, but it quotes no string, since a misplaced one may hold a secret.
std::string Found(const yaml::Node& node) {
  return ", found " + (node.kind == yaml::Node::Kind::kString ? "text" : node.Describe());
}

// A message's `schema_profile` governs its schemas.
ShapeOptions SchemaOptionsIn(const pb::Message& message) {
  ShapeOptions options;
  if (const auto* field = message.GetDescriptor()->FindFieldByName("schema_profile")) {
    const int profile = message.GetReflection()->GetEnumValue(message, field);
    if (profile != 0) options.profile = static_cast<v1::SchemaProfile>(profile);
  }
  return options;
}

absl::Status ReadDuration(const yaml::Node& node, pb::Duration& duration) {
  TENON_ASSIGN_OR_RETURN(const std::string text, ExpandVariables(node.text));
  const absl::StatusOr<Duration> time = ParseDuration(text);
  if (!time.ok()) return InvalidArgument(time.status().message(), ", found ", node.Describe());
  duration = ToProto(*time);
  return absl::OkStatus();
}

absl::Status ReadArgv(const yaml::Node& node, v1::Command& command) {
  const yaml::Node* argv = node.entries.size() == 1 ? node.Find("argv") : nullptr;
  TENON_ASSIGN_OR_RETURN(const std::vector<std::string> words, ReadCommand(argv ? *argv : node));
  command.mutable_argv()->Assign(words.begin(), words.end());
  return absl::OkStatus();
}

}  // namespace

void Reader::ReadMessage(const yaml::Node& node, const Place& place, Message& message,
                         std::span<const Rename> renames) {
  const pb::Descriptor& type = *message.GetDescriptor();
  if (!node.is_map()) {
    const std::string_view main = node.is_null() ? "" : MainKey(type, node.text);
    if (!main.empty() && (node.is_scalar() || main == "command")) {
      const Field& field = *FindField(type, main);
      Place inner = place;
      inner.path.push_back(field.name());
      return ReadField(node, inner, field, message);
    }
    return report_.Add(place, absl::StrCat("expected a map with keys among {",
                                           ListKeys(type, renames), "}", Found(node)));
  }

  // Schemas come last, when their profile is known.
  std::vector<std::pair<const yaml::Entry*, const Field*>> fields;
  for (const yaml::Entry& entry : node.entries) {
    if (const Field* field = FindField(type, entry.key, renames)) {
      fields.emplace_back(&entry, field);
    } else {
      report_.Add(place.Under(entry, entry.key), ExplainUnknownKey(type, entry.key, renames));
    }
  }
  std::ranges::stable_partition(fields, [](const auto& pair) {
    return pair.second->message_type() != v1::SchemaSource::descriptor();
  });
  for (const auto& [entry, field] : fields) {
    ReadField(entry->value, place.Under(*entry, field->name()), *field, message);
  }
}

void Reader::ReadField(const yaml::Node& node, const Place& place, const Field& field,
                       Message& message) {
  report_.Visit(place);
  if (const pb::OneofDescriptor* choice = field.real_containing_oneof()) {
    if (const Field* rival = message.GetReflection()->GetOneofFieldDescriptor(message, choice)) {
      return report_.Add(
          place, "cannot be used with `" + std::string(KeyOf(*rival)) + "`; keep one of them");
    }
  }
  if (field.is_map()) return ReadMap(node, place, field, message);
  if (!field.is_repeated()) return ReadValue(node, place, field, message);
  if (!node.is_list() && !node.is_null()) {
    return report_.Add(place,
                       "expected a list, as [a, b] or lines that start with \"- \"" + Found(node));
  }
  if (node.items.empty() && MustNotBeEmpty(field)) {
    return report_.Add(place, "expected at least one entry (to allow all, leave the key out)");
  }
  for (size_t i = 0; i < node.items.size(); ++i) {
    const Place item = place.Item(i, node.items[i]);
    report_.Visit(item);
    ReadValue(node.items[i], item, field, message);
  }
}

void Reader::ReadMap(const yaml::Node& node, const Place& place, const Field& field,
                     Message& message) {
  if (!node.is_map() && !node.is_null()) {
    return report_.Add(place, "expected a map from names to values, as `NAME: ...`" + Found(node));
  }
  const pb::Descriptor& pair_type = *field.message_type();
  for (const yaml::Entry& entry : node.entries) {
    const Place inner = place.Under(entry, entry.key);
    report_.Visit(inner);
    Message& pair = *message.GetReflection()->AddMessage(&message, &field);
    if (absl::Status set = SetScalar(entry.key, *pair_type.map_key(), pair); !set.ok()) {
      report_.Add(inner, set);
    }
    ReadValue(entry.value, inner, *pair_type.map_value(), pair);
  }
}

void Reader::ReadValue(const yaml::Node& node, const Place& place, const Field& field,
                       Message& message) {
  const pb::Reflection& reflection = *message.GetReflection();
  if (field.message_type() != nullptr) {
    Message* nested = field.is_repeated() ? reflection.AddMessage(&message, &field)
                                          : reflection.MutableMessage(&message, &field);
    return ReadNested(node, place, *nested, message);
  }
  if (HoldsJson(field)) {
    absl::StatusOr<std::string> json = yaml::ToJson(node);
    const absl::Status set =
        json.ok() ? SetScalar(*std::move(json), field, message) : json.status();
    if (!set.ok()) report_.AddPositioned(place, set);
  } else if (const absl::Status set = ReadScalar(node, field, message); !set.ok()) {
    report_.Add(place, set);
  }
}

void Reader::ReadNested(const yaml::Node& node, const Place& place, Message& nested,
                        const Message& parent) {
  absl::Status read;
  if (auto* source = pb::DynamicCastToGenerated<v1::SchemaSource>(&nested)) {
    ReadSchema(node, place, SchemaOptionsIn(parent), *source);
  } else if (auto* duration = pb::DynamicCastToGenerated<pb::Duration>(&nested)) {
    read = ReadDuration(node, *duration);
  } else if (auto* command = pb::DynamicCastToGenerated<v1::Command>(&nested)) {
    read = ReadArgv(node, *command);
  } else {
    ReadMessage(node, place, nested);
  }
  if (!read.ok()) report_.Add(place, read);
}

absl::Status Reader::ReadScalar(const yaml::Node& node, const Field& field,
                                Message& message) const {
  const std::optional<Reference> reference =
      IsLoadable(field) ? Reference::From(node) : std::nullopt;
  std::string text = node.text;
  if (reference) {
    TENON_ASSIGN_OR_RETURN(text, reference->LoadText(folder_));
  } else if (node.is_null()) {
    return InvalidArgument("has no value; give one, or remove it");
  } else if (!node.is_scalar()) {
    return InvalidArgument("expected one value", Found(node), "; if it is text, put it in quotes");
  } else if (NamesVariable(field)) {
    TENON_RETURN_IF_ERROR(CheckVariableName(text));
  } else if (!IsVerbatim(field)) {
    TENON_ASSIGN_OR_RETURN(text, ExpandVariables(node.text));
  }
  const absl::Status set = SetScalar(std::move(text), field, message);
  return set.ok() ? set : InvalidArgument(set.message(), ", found ", node.Describe());
}

}  // namespace tenon::config
