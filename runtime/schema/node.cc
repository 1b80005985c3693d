#include "runtime/schema/node.h"

#include <algorithm>
#include <utility>

#include "runtime/base/text.h"
#include "runtime/json/equal.h"
#include "runtime/schema/wording.h"

namespace tenon::schema {
namespace {

constexpr std::pair<std::string_view, Types> kTypeNames[] = {
    {"object", kObject},   {"array", kArray},     {"string", kString}, {"number", kNumber},
    {"integer", kInteger}, {"boolean", kBoolean}, {"null", kNull}};

}  // namespace

Types TypesNamed(std::string_view name) {
  for (const auto& [known, types] : kTypeNames) {
    if (known == name) return types;
  }
  return 0;
}

std::vector<std::string_view> TypeNames(Types types) {
  std::vector<std::string_view> names;
  if (types & kFraction) types |= kNumber;
  for (const auto& [name, named] : kTypeNames) {
    if ((types & named) != named) continue;
    names.push_back(name);
    types &= ~named;
  }
  return names;
}

std::string Node::Pointer() const {
  std::string pointer = parent ? parent->Pointer() : "";
  return pointer += Head(steps_from_parent, kLongestSchemaPointer - pointer.size());
}

const Property* Node::FindProperty(std::string_view name) const {
  if (!property_index.empty()) {
    const auto found = property_index.find(name);
    return found == property_index.end() ? nullptr : &properties[found->second];
  }
  const auto found = std::ranges::find(properties, name, &Property::name);
  return found == properties.end() ? nullptr : &*found;
}

bool Node::Lists(json::Value value) const {
  if (constant.exists() && !json::Equal(constant, value)) return false;
  if (!enumeration.exists()) return true;
  if (value.is_string() && !enum_strings.empty()) return enum_strings.contains(value.string());
  return std::ranges::any_of(enumeration.items(),
                             [value](json::Value listed) { return json::Equal(listed, value); });
}

std::vector<const Node*> Node::InPlaceSchemas() const {
  if (!has_applicators) return {};
  std::vector<const Node*> found = {ref, dynamic_ref, negated, condition, then, otherwise};
  for (const auto* list : {&all_of, &any_of, &one_of}) {
    found.insert(found.end(), list->begin(), list->end());
  }
  for (const Dependency& dependency : dependencies) found.push_back(dependency.node);
  std::erase(found, nullptr);
  return found;
}

std::vector<const Node*> Node::InnerSchemas() const {
  std::vector<const Node*> found = prefix_items;
  found.insert(found.end(), {items, contains, unevaluated_items, additional_properties,
                             property_names, unevaluated_properties});
  for (const Property& property : properties) found.push_back(property.node);
  for (const PatternProperty& property : pattern_properties) found.push_back(property.node);
  std::erase(found, nullptr);
  return found;
}

}  // namespace tenon::schema
