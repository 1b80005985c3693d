#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "runtime/json/value.h"
#include "runtime/schema/node.h"

// Tells which branch of a union a value was meant for.
namespace tenon::schema {

using Nodes = absl::InlinedVector<const Node*, 4>;

// The node, and a bounded number of those that apply wherever it does: through `$ref` and `allOf`.
Nodes Conjuncts(const Node& node);

// A superset of the types that fit `node`, from a bounded look through its applicators.
Types PossibleTypes(const Node& node);

// The values that `const` or `enum` confine the node to; empty if there is no such list.
std::span<const json::Value> ListedValues(const Node& node);

struct Intent {
  // The likeliest branches for a value that fits none. Empty if its type or tag rules out all.
  std::vector<const Node*> branches;
  // If a tag is missing or wrong: its name, and the values that it may have.
  std::string_view tag;
  std::vector<json::Value> tag_values;
};

Intent GuessIntent(std::span<const Node* const> branches, json::Value value);

}  // namespace tenon::schema
