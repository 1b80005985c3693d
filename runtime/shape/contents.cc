#include "runtime/shape/contents.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "runtime/schema/pattern.h"

namespace tenon::shape {
namespace {

using schema::Node;

bool SaysSomething(const Node* node) { return node != nullptr && !node->accepts_all(); }
bool Forbids(const Node* node) { return node != nullptr && node->rejects_all(); }

const Node* Undeclared(const Node& node) {
  return node.additional_properties != nullptr ? node.additional_properties
                                               : node.unevaluated_properties;
}

Demand Certainly(Nodes certain, Nodes possible) {
  return {.options = {certain}, .possible = std::move(possible), .certain = certain};
}

// The names that the wire object has, in the order in which they are first mentioned.
std::vector<std::string_view> PropertyNames(const Nodes& certain, const Nodes& possible) {
  std::vector<std::string_view> names;
  absl::flat_hash_set<std::string_view> seen;
  const auto add = [&](std::string_view name) {
    if (seen.insert(name).second) names.push_back(name);
  };
  for (const Nodes* nodes : {&certain, &possible}) {
    for (const Node* node : *nodes) {
      for (const schema::Property& property : node->properties) add(property.name);
    }
  }
  for (const Nodes* nodes : {&certain, &possible}) {
    for (const Node* node : *nodes) {
      std::ranges::for_each(node->required, add);
      for (const schema::Dependency& dependency : node->dependencies) {
        std::ranges::for_each(dependency.required, add);
      }
      if (node->condition == nullptr) continue;
      for (const schema::Property& property : node->condition->properties) add(property.name);
    }
  }
  return names;
}

Demand PropertyDemand(std::string_view name, const Nodes& certain, const Nodes& possible) {
  Nodes must;
  Nodes may;
  bool declared = false;
  bool tested = false;
  for (const Node* node : certain) {
    AddPropertyNodes(*node, name, must);
    declared |= node->FindProperty(name) != nullptr;
  }
  for (const Node* node : possible) AddPropertyNodes(*node, name, may);
  std::erase_if(may, Forbids);
  for (const Nodes* nodes : {&certain, &possible}) {
    for (const Node* node : *nodes) {
      tested |= node->condition != nullptr && node->condition->FindProperty(name) != nullptr;
    }
  }
  if (declared || tested || may.empty() || std::ranges::any_of(must, SaysSomething)) {
    return Certainly(std::move(must), std::move(may));
  }
  // Only branches declare it, so it is what one of them says.
  Demand demand;
  for (const Node* node : may) demand.options.push_back({node});
  if (may.size() > 1) demand.possible = std::move(may);
  return demand;
}

// One option for each schema that the caller gives for undeclared properties.
Demand RestDemand(const Nodes& certain, const Nodes& possible, bool closed) {
  Demand rest;
  Nodes undeclared;
  for (const Node* node : certain) {
    for (const auto& [pattern, value] : node->pattern_properties) {
      if (!Forbids(value)) rest.options.push_back({value});
    }
    if (SaysSomething(Undeclared(*node))) undeclared.push_back(Undeclared(*node));
  }
  if (closed) return rest;
  if (!undeclared.empty()) {
    if (rest.options.empty()) rest.certain = undeclared;
    rest.options.push_back(std::move(undeclared));
    return rest;
  }
  for (const Node* node : possible) {
    for (const auto& [pattern, value] : node->pattern_properties) {
      if (!Forbids(value)) rest.options.push_back({value});
    }
    const Node* value = Undeclared(*node);
    if (SaysSomething(value) && !Forbids(value)) rest.options.push_back({value});
  }
  return rest;
}

Demand ItemDemand(size_t index, const Nodes& certain, const Nodes& possible) {
  Nodes must;
  Nodes may;
  for (const Node* node : certain) {
    if (const Node* item = node->ItemAt(index)) must.push_back(item);
    if (node->contains != nullptr) may.push_back(node->contains);
  }
  for (const Node* node : possible) {
    if (const Node* item = node->ItemAt(index)) may.push_back(item);
    if (node->contains != nullptr) may.push_back(node->contains);
  }
  if (must.empty() && may.empty()) {
    for (const Node* node : certain) {
      if (node->unevaluated_items != nullptr) must.push_back(node->unevaluated_items);
    }
    // One of several evaluates the item for the others.
    if (must.size() > 1) must.clear();
  }
  return Certainly(std::move(must), std::move(may));
}

}  // namespace

void AddPropertyNodes(const Node& object, std::string_view name, Nodes& nodes) {
  const size_t before = nodes.size();
  if (const schema::Property* property = object.FindProperty(name)) nodes.push_back(property->node);
  for (const auto& [pattern, node] : object.pattern_properties) {
    if (pattern->Search(name)) nodes.push_back(node);
  }
  if (nodes.size() == before && object.additional_properties != nullptr) {
    nodes.push_back(object.additional_properties);
  }
}

Nodes PossibleNodes(const Alternative& alternative, Nodes inherited) {
  for (const Choice& choice : alternative.choices) {
    inherited.insert(inherited.end(), choice.branches().begin(), choice.branches().end());
  }
  for (const Node* node : alternative.nodes) {
    inherited.insert(inherited.end(), {node->then, node->otherwise});
    for (const schema::Dependency& dependency : node->dependencies)
      inherited.push_back(dependency.node);
  }
  Nodes possible = MayApply(inherited);
  std::erase_if(possible, [&](const Node* node) {
    const bool looks_inside = (node->constrained & (schema::kObject | schema::kArray)) != 0;
    return (!looks_inside && node->condition == nullptr) ||
           std::ranges::find(alternative.nodes, node) != alternative.nodes.end();
  });
  return possible;
}

size_t StepsForContents(const Nodes& certain, const Nodes& possible) {
  size_t entries = 1;
  for (const Nodes* nodes : {&certain, &possible}) {
    for (const Node* node : *nodes) {
      entries += node->properties.size() + node->required.size() + node->prefix_items.size();
    }
  }
  return entries * (certain.size() + possible.size()) / 4;
}

Contents ObjectContents(const Alternative& object, const Nodes& possible) {
  const Nodes& certain = object.nodes;
  Contents contents;
  absl::flat_hash_set<std::string_view> required;
  size_t least = 0;
  for (const Node* node : certain) {
    required.insert(node->required.begin(), node->required.end());
    contents.closed |= Forbids(Undeclared(*node));
    least = std::max<size_t>(least, node->property_count.min);
    if (node->property_names != nullptr) contents.names.push_back(node->property_names);
  }
  contents.rest = RestDemand(certain, possible, contents.closed);
  if (!object.DeclaresProperties() && !contents.closed &&
      RestDemand(certain, {}, false).options.empty()) {
    contents.free = true;
    return contents;
  }
  for (const std::string_view name : PropertyNames(certain, possible)) {
    contents.entries.push_back(
        {name, PropertyDemand(name, certain, possible), required.contains(name)});
  }
  if (!contents.closed && contents.rest.options.empty() && least > contents.entries.size()) {
    contents.rest.options.emplace_back();
  }
  return contents;
}

Contents ArrayContents(const Alternative& array, const Nodes& possible) {
  const Nodes& certain = array.nodes;
  size_t positions = 0;
  schema::Count count;
  for (const Node* node : certain) {
    positions = std::max(positions, node->prefix_items.size());
    count = {std::max(count.min, node->item_count.min), std::min(count.max, node->item_count.max)};
  }
  Contents contents;
  positions = std::min<size_t>(positions, count.max);
  for (size_t i = 0; i < positions; ++i) {
    contents.entries.push_back({{}, ItemDemand(i, certain, possible), i < count.min});
  }
  Demand rest = ItemDemand(positions, certain, possible);
  contents.free = positions == 0 && std::ranges::none_of(rest.certain, SaysSomething);
  if (positions == 0 || (count.max > positions && std::ranges::none_of(rest.certain, Forbids))) {
    contents.rest = std::move(rest);
  }
  return contents;
}

}  // namespace tenon::shape
