#include "runtime/shape/integers.h"

#include <algorithm>

#include "runtime/json/equal.h"
#include "runtime/json/number.h"
#include "runtime/schema/validate.h"
#include "runtime/shape/contents.h"

namespace tenon::shape {
namespace {

using json::Value;
using schema::Node;

bool IsPlain(std::string_view digits) {
  return digits != "-0" &&
         std::ranges::none_of(digits, [](char c) { return c == '.' || c == 'e' || c == 'E'; });
}

bool HasDisguisedInteger(Value value) {
  if (value.is_number()) return !IsPlain(value.digits()) && json::IsInteger(value.digits());
  for (const json::Member& member : value.members()) {
    if (HasDisguisedInteger(member.value)) return true;
  }
  return std::ranges::any_of(value.items(), HasDisguisedInteger);
}

// `nodes`, and the subschemas that they apply to this same value.
Nodes Applying(Nodes nodes, Value value) {
  const auto add = [&](const Node* node) {
    if (node != nullptr && std::ranges::find(nodes, node) == nodes.end()) nodes.push_back(node);
  };
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Node& node = *nodes[i];
    add(node.ref);
    add(node.dynamic_ref);
    std::ranges::for_each(node.all_of, add);
    for (const Nodes* branches : {&node.any_of, &node.one_of}) {
      const Nodes plausible = schema::PlausibleBranches(*branches, value);
      for (const Node* branch : plausible) {
        if (plausible.size() == 1 || schema::Fits(*branch, value)) add(branch);
      }
    }
    if (node.condition != nullptr)
      add(schema::Fits(*node.condition, value) ? node.then : node.otherwise);
    for (const schema::Dependency& dependency : node.dependencies) {
      if (value[dependency.name].exists()) add(dependency.node);
    }
  }
  return nodes;
}

bool WantsInteger(const Node& node, Value number) {
  if (node.types != schema::kAnyType) return (node.types & schema::kNumber) == schema::kInteger;
  const auto lists = [&](Value listed) {
    return json::Equal(listed, number) && IsPlain(listed.digits());
  };
  return lists(node.constant) || std::ranges::any_of(node.enumeration.items(), lists);
}

// If no other keyword reached a property or an item, the `unevaluated` one does.
void AddUnevaluated(const Nodes& nodes, const Node* Node::* keyword, Nodes& inner) {
  if (!inner.empty()) return;
  for (const Node* node : nodes) {
    if (node->*keyword != nullptr) inner.push_back(node->*keyword);
  }
}

Value Rewrite(const Nodes& given, Value value, json::Arena& arena) {
  if (given.empty()) return value;
  const Nodes nodes = Applying(given, value);
  if (value.is_number()) {
    const bool wanted =
        std::ranges::any_of(nodes, [&](const Node* node) { return WantsInteger(*node, value); });
    const auto plain = wanted ? json::PlainInteger(value.digits()) : std::nullopt;
    return plain ? arena.Number(*plain) : value;
  }
  Nodes inner;
  if (value.is_object()) {
    std::vector<json::Member> members(value.members().begin(), value.members().end());
    for (json::Member& member : members) {
      if (!HasDisguisedInteger(member.value)) continue;
      inner.clear();
      for (const Node* node : nodes) AddPropertyNodes(*node, member.key, inner);
      AddUnevaluated(nodes, &Node::unevaluated_properties, inner);
      member.value = Rewrite(inner, member.value, arena);
    }
    return arena.Object(members);
  }
  std::vector<Value> items(value.items().begin(), value.items().end());
  for (size_t i = 0; i < items.size(); ++i) {
    if (!HasDisguisedInteger(items[i])) continue;
    inner.clear();
    for (const Node* node : nodes) {
      if (const Node* item = node->ItemAt(i)) inner.push_back(item);
    }
    AddUnevaluated(nodes, &Node::unevaluated_items, inner);
    items[i] = Rewrite(inner, items[i], arena);
  }
  return arena.Array(items);
}

}  // namespace

Value WithPlainIntegers(const Nodes& nodes, Value value, json::Arena& arena) {
  return HasDisguisedInteger(value) ? Rewrite(nodes, value, arena) : value;
}

}  // namespace tenon::shape
