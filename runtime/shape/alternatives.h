#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/json/value.h"
#include "runtime/schema/node.h"
#include "runtime/shape/plan.h"

// Reduces references, `allOf`, `anyOf` and `oneOf` to a flat list of alternatives.
namespace tenon::shape {

// An `anyOf` or a `oneOf`.
struct Choice {
  const schema::Node* owner = nullptr;
  bool exactly_one = false;

  const Nodes& branches() const { return exactly_one ? owner->one_of : owner->any_of; }
};

// One kind of value that a position may hold.
struct Alternative {
  schema::Types types = schema::kAnyType;
  // The subschemas with constraints of their own. The value must fit them all.
  Nodes nodes;
  // The choices that were not split, because they refine an object that is declared outside them,
  // or are blended.
  std::vector<Choice> choices;
  // The first of `choices` declares the object's properties, a part in each branch.
  bool blended = false;
  // What the branches that lead here say of the value.
  std::string_view title;
  std::string description;

  bool DeclaresProperties() const;
  // The values that `enum` and `const` leave; nothing if neither is used.
  std::optional<std::vector<json::Value>> ListedValues() const;
};

struct Alternatives {
  // What is said of the value whichever alternative it is.
  std::string_view title;
  std::string description;
  std::vector<Alternative> list;
  // The `oneOf`s that were split, and whose "exactly one" is thereby lost.
  Nodes one_ofs;
  // Why the list is not complete, if it is not.
  std::string_view obstacle;
};

// What copying this much text takes from a budget.
inline size_t StepsFor(size_t bytes) { return bytes / 32; }

// For a value that must fit all of `nodes`. Each step takes one from `budget`.
Alternatives AlternativesOf(const Nodes& nodes, int64_t& budget);

// Whether a node's title and description belong to the object that it declares, and so to a shared
// definition. They are left out of Alternatives.
bool DescribesObject(const schema::Node& node);

// The annotations of a node that no dialect has a keyword for, such as `default`, and its
// description, as lines of text.
std::string DescriptionOf(const schema::Node& node);

// `nodes`, and every subschema that they may apply to the same value, apart from `if` and `not`.
Nodes MayApply(const Nodes& nodes);

}  // namespace tenon::shape
