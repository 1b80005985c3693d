#include "daemon/config/yaml_schema.h"

#include <algorithm>
#include <span>

namespace tenon::config {
namespace {

using Kind = yaml::Node::Kind;

bool IsOneOf(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

template <typename Node>
std::span<Node> OneOrMany(Node& node) {
  return node.is_list() ? std::span<Node>(node.items) : std::span<Node>(&node, 1);
}

absl::Status CheckQuoted(const yaml::Node& schema, const yaml::Node& values) {
  const yaml::Node* type = schema.Find("type");
  const auto is_text = [](const yaml::Node& name) {
    return IsOneOf(name.text, {"string", "null"});
  };
  if (type == nullptr || !std::ranges::all_of(OneOrMany(*type), is_text)) return absl::OkStatus();
  for (const yaml::Node& value : OneOrMany(values)) {
    if (value.plain && (value.kind == Kind::kNumber || value.kind == Kind::kBool)) {
      return value.mark.Error("YAML does not read ", value.text, " as a string; put it in quotes");
    }
  }
  return absl::OkStatus();
}

absl::Status Mend(yaml::Node& schema) {
  for (yaml::Node& item : schema.items) TENON_RETURN_IF_ERROR(Mend(item));
  for (auto& [key, mark, value] : schema.entries) {
    if (key == "type") {
      for (yaml::Node& name : OneOrMany(value)) {
        if (name.plain && name.text == "null") name.kind = Kind::kString;
      }
    } else if (IsOneOf(key, {"enum", "const"})) {
      TENON_RETURN_IF_ERROR(CheckQuoted(schema, value));
    } else if (IsOneOf(key, {"properties", "patternProperties", "dependentSchemas", "dependencies",
                             "$defs", "definitions"})) {
      for (yaml::Entry& entry : value.entries) TENON_RETURN_IF_ERROR(Mend(entry.value));
    } else if (!IsOneOf(key, {"default", "example", "examples"}) && !key.starts_with("x-")) {
      TENON_RETURN_IF_ERROR(Mend(value));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> SchemaToJson(yaml::Node& schema) {
  TENON_RETURN_IF_ERROR(Mend(schema));
  return yaml::ToJson(schema);
}

}  // namespace tenon::config
