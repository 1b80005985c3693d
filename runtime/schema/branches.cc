#include "runtime/schema/branches.h"

#include <algorithm>

#include "runtime/json/equal.h"
#include "runtime/schema/validate.h"

namespace tenon::schema {
namespace {

// How many nodes one question may look at.
constexpr int kMaxVisits = 64;

Types PossibleTypes(const Node& node, int& visits_left) {
  Types types = node.types;
  if (--visits_left < 0) return types;
  if (node.constant.exists()) types &= TypeOf(node.constant);
  if (node.ref) types &= PossibleTypes(*node.ref, visits_left);
  for (const Node* part : node.all_of) types &= PossibleTypes(*part, visits_left);
  for (const auto* branches : {&node.any_of, &node.one_of}) {
    Types any = branches->empty() ? kAnyType : 0;
    for (const Node* branch : *branches) any |= PossibleTypes(*branch, visits_left);
    types &= any;
  }
  return types;
}

// The node with the `const` or `enum` that confines `node`, if any.
const Node* Lister(const Node& node) {
  for (const Node* part : Conjuncts(node)) {
    if (part->constant.exists() || part->enumeration.exists()) return part;
  }
  return nullptr;
}

// The same for a property of `branch`. Of several, the narrowest: a subtype's, not its base's.
const Node* TagLister(const Node& branch, std::string_view name) {
  const Node* best = nullptr;
  for (const Node* part : Conjuncts(branch)) {
    const Property* property = part->FindProperty(name);
    const Node* lister = property ? Lister(*property->node) : nullptr;
    if (lister && (!best || ListedValues(*lister).size() < ListedValues(*best).size())) {
      best = lister;
    }
  }
  return best;
}

// Whether every branch lists values for that property, and not all the same ones.
bool IsTag(std::span<const Node* const> branches, std::string_view name) {
  const Node* first = TagLister(*branches[0], name);
  bool differs = false;
  for (const Node* branch : branches) {
    const Node* lister = TagLister(*branch, name);
    if (!lister) return false;
    differs =
        differs || (lister != first &&
                    !std::ranges::equal(ListedValues(*first), ListedValues(*lister), json::Equal));
  }
  return differs;
}

// Narrows `intent.branches` by one tag. False if its value names none of them.
bool NarrowByTag(std::string_view name, json::Value tag, Intent& intent) {
  const auto contradicted = [&](const Node* branch) {
    return tag.exists() ? !TagLister(*branch, name)->Lists(tag)
                        : std::ranges::any_of(Conjuncts(*branch), [&](const Node* part) {
                            return std::ranges::count(part->required, name) > 0;
                          });
  };
  if (!std::ranges::all_of(intent.branches, contradicted)) {
    std::erase_if(intent.branches, contradicted);
    return true;
  }
  intent.tag = name;
  for (const Node* branch : intent.branches) {
    std::ranges::copy(ListedValues(*TagLister(*branch, name)),
                      std::back_inserter(intent.tag_values));
  }
  return false;
}

// How much an object looks like an attempt at `branch`.
int Likeness(const Node& branch, json::Value object) {
  int score = 0;
  const Nodes parts = Conjuncts(branch);
  for (const json::Member& member : object.members()) {
    score += std::ranges::any_of(parts,
                                 [&](const Node* part) { return part->FindProperty(member.key); });
    if (const Node* lister = TagLister(branch, member.key)) {
      score += lister->Lists(member.value) ? 2 : -2;
    }
  }
  return score;
}

}  // namespace

Nodes Conjuncts(const Node& node) {
  Nodes found = {&node};
  for (size_t i = 0; i < found.size() && found.size() < kMaxVisits; ++i) {
    const Node& next = *found[i];
    if (next.ref) found.push_back(next.ref);
    std::copy_n(next.all_of.begin(), std::min<size_t>(next.all_of.size(), kMaxVisits),
                std::back_inserter(found));
  }
  return found;
}

Types PossibleTypes(const Node& node) {
  int visits_left = kMaxVisits;
  return PossibleTypes(node, visits_left);
}

std::span<const json::Value> ListedValues(const Node& node) {
  const Node* lister = Lister(node);
  if (!lister) return {};
  return lister->constant.exists() ? std::span(&lister->constant, 1) : lister->enumeration.items();
}

std::vector<const Node*> PlausibleBranches(std::span<const Node* const> branches,
                                           json::Value value) {
  std::vector<const Node*> plausible;
  for (const Node* branch : branches) {
    const auto contradicts = [branch](const json::Member& member) {
      const Node* lister = TagLister(*branch, member.key);
      return lister && !lister->Lists(member.value);
    };
    if ((PossibleTypes(*branch) & TypeOf(value)) &&
        std::ranges::none_of(value.members(), contradicts)) {
      plausible.push_back(branch);
    }
  }
  return plausible;
}

Intent GuessIntent(std::span<const Node* const> branches, json::Value value) {
  Intent intent;
  std::ranges::copy_if(branches, std::back_inserter(intent.branches),
                       [&](const Node* branch) { return PossibleTypes(*branch) & TypeOf(value); });
  if (intent.branches.size() < 2 || !value.is_object()) return intent;

  int tries_left = kMaxVisits;
  for (const Node* part : Conjuncts(*intent.branches[0])) {
    for (const Property& property : part->properties) {
      if (!Lister(*property.node) || --tries_left < 0) continue;
      if (!IsTag(intent.branches, property.name)) continue;
      if (!NarrowByTag(property.name, value[property.name], intent)) {
        intent.branches.clear();
        return intent;
      }
    }
  }
  std::vector<const Node*> best;
  int best_score = 0;
  for (const Node* branch : intent.branches) {
    const int score = Likeness(*branch, value);
    if (best.empty() || score > best_score) {
      best.clear();
      best_score = score;
    }
    if (score == best_score) best.push_back(branch);
  }
  intent.branches = std::move(best);
  return intent;
}

}  // namespace tenon::schema
