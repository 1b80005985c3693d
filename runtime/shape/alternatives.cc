#include "runtime/shape/alternatives.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "runtime/json/writer.h"
#include "runtime/schema/validate.h"
#include "runtime/shape/terms.h"

namespace tenon::shape {
namespace {

using schema::Node;
using schema::Types;

constexpr size_t kMaxAlternatives = 1000;
constexpr int kMaxDepth = 100;

bool ListsValues(const Node* node) { return node->constant.exists() || node->enumeration.exists(); }

// A schema without `type` allows any, but `properties` or `pattern` shows which its author meant.
Types ImpliedTypes(const Nodes& nodes) {
  if (std::ranges::any_of(nodes, ListsValues)) return schema::kAnyType;
  Types containers = 0;
  Types scalars = 0;
  for (const Node* node : nodes) {
    if (!node->properties.empty() || !node->pattern_properties.empty())
      containers |= schema::kObject;
    if (node->items != nullptr || !node->prefix_items.empty()) containers |= schema::kArray;
    scalars |= node->constrained & (schema::kString | schema::kNumber);
  }
  if (containers != 0) return containers;
  return scalars != 0 ? scalars : schema::kAnyType;
}

// Whether a branch of `anyOf` declares only some of an object's properties, as in "an email, a
// phone number or both". A value may then draw on several branches.
bool IsFragment(const Node* branch) {
  const auto is_tag = [](const schema::Property& property) { return ListsValues(property.node); };
  return branch->types == schema::kAnyType && !branch->properties.empty() &&
         branch->additional_properties == nullptr &&
         std::ranges::none_of(branch->properties, is_tag);
}

class Expander {
 public:
  explicit Expander(int64_t& budget) : budget_(budget) {}

  Alternatives Expand(const Nodes& nodes) && {
    Partial all;
    for (const Node* node : nodes) Add(*node, all, 0);
    result_.title = std::exchange(all.title, {});
    result_.description = std::exchange(all.description, {});
    Split(std::move(all), 0);
    return std::move(result_);
  }

 private:
  struct Partial : Alternative {
    absl::flat_hash_set<const Node*> seen;
  };

  bool Spend(size_t steps, int depth) {
    budget_ -= static_cast<int64_t>(steps);
    if (budget_ < 0 || depth > kMaxDepth || result_.list.size() > kMaxAlternatives) {
      result_.obstacle = "it is too large once its unions and references are written out";
    }
    return result_.obstacle.empty();
  }

  void Add(const Node& node, Partial& partial, int depth) {
    if (!Spend(1, depth) || !partial.seen.insert(&node).second) return;
    if (node.dynamic_ref != nullptr) result_.obstacle = "it has a dynamic reference";
    partial.types &= node.types;
    if (node.constrained || ListsValues(&node) || node.negated != nullptr ||
        node.condition != nullptr) {
      partial.nodes.push_back(&node);
    }
    if (!DescribesObject(node)) {
      if (partial.title.empty()) partial.title = node.title;
      const std::string description = DescriptionOf(node);
      Spend(StepsFor(node.title.size() + description.size()), depth);
      AddLine(partial.description, description);
    }
    if (!node.any_of.empty()) partial.choices.push_back({&node, false});
    if (!node.one_of.empty()) partial.choices.push_back({&node, true});
    if (node.ref != nullptr) Add(*node.ref, partial, depth + 1);
    for (const Node* member : node.all_of) Add(*member, partial, depth + 1);
  }

  void Split(Partial partial, int depth) {
    if (partial.types == 0 ||
        !Spend(partial.seen.size() + StepsFor(partial.description.size()), depth))
      return;
    if (!partial.choices.empty() && !partial.choices[0].exactly_one &&
        (partial.types & schema::kObject) != 0) {
      const Nodes& branches = partial.choices[0].branches();
      partial.blended = branches.size() > 1 && std::ranges::all_of(branches, IsFragment);
      if (partial.blended && partial.types == schema::kAnyType) partial.types = schema::kObject;
    }
    if (partial.choices.empty() || partial.DeclaresProperties()) {
      if (partial.types == schema::kAnyType) partial.types = ImpliedTypes(partial.nodes);
      result_.list.push_back(std::move(partial));
      return;
    }
    const Choice choice = partial.choices.front();
    partial.choices.erase(partial.choices.begin());
    if (choice.exactly_one) result_.one_ofs.push_back(choice.owner);
    for (const Node* branch : choice.branches()) {
      if (!result_.obstacle.empty()) return;
      Partial taken = partial;
      Add(*branch, taken, depth);
      Split(std::move(taken), depth + 1);
    }
  }

  int64_t& budget_;
  Alternatives result_;
};

}  // namespace

bool Alternative::DeclaresProperties() const {
  if (blended) return true;
  return (types & schema::kObject) != 0 &&
         std::ranges::any_of(nodes, [](const Node* node) { return !node->properties.empty(); });
}

std::optional<std::vector<json::Value>> Alternative::ListedValues() const {
  const auto found = std::ranges::find_if(nodes, ListsValues);
  if (found == nodes.end()) return std::nullopt;
  const Node* lister = *found;
  std::vector<json::Value> values;
  for (const json::Value value :
       lister->constant.exists() ? std::span(&lister->constant, 1) : lister->enumeration.items()) {
    const auto allows = [&](const Node* node) {
      return node == lister || schema::Fits(*node, value);
    };
    if ((schema::TypeOf(value) & types) != 0 && std::ranges::all_of(nodes, allows)) {
      values.push_back(value);
    }
  }
  return values;
}

Alternatives AlternativesOf(const Nodes& nodes, int64_t& budget) {
  return Expander(budget).Expand(nodes);
}

bool DescribesObject(const Node& node) {
  return !node.properties.empty() &&
         (node.types == schema::kObject || node.types == schema::kAnyType);
}

std::string DescriptionOf(const Node& node) {
  json::Arena arena;
  std::string text(node.description);
  for (const Term& term : TermsOf(node, arena)) {
    if (term.applies_to != 0 || term.name == "title" || term.name == "description") continue;
    AddLine(text, std::string(term.name) + ": " + json::ToText(term.data));
  }
  return text;
}

Nodes MayApply(const Nodes& nodes) {
  Nodes found;
  absl::flat_hash_set<const Node*> seen = {nullptr};
  const auto add = [&](const Node* node) {
    if (seen.insert(node).second) found.push_back(node);
  };
  std::ranges::for_each(nodes, add);
  for (size_t i = 0; i < found.size(); ++i) {
    const Node& node = *found[i];
    for (const Node* next : {node.ref, node.dynamic_ref, node.then, node.otherwise}) add(next);
    for (const Nodes* list : {&node.all_of, &node.any_of, &node.one_of}) {
      std::ranges::for_each(*list, add);
    }
    for (const schema::Dependency& dependency : node.dependencies) add(dependency.node);
  }
  return found;
}

}  // namespace tenon::shape
