#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/json/number.h"
#include "runtime/json/value.h"

namespace tenon::schema {

struct Format;  // format.h
class Pattern;  // pattern.h
struct Node;

// A set of JSON types. Every value is of exactly one.
using Types = uint8_t;
inline constexpr Types kNull = 1;
inline constexpr Types kBoolean = 2;
inline constexpr Types kInteger = 4;   // 3 and 3.0
inline constexpr Types kFraction = 8;  // Any other number.
inline constexpr Types kString = 16;
inline constexpr Types kArray = 32;
inline constexpr Types kObject = 64;
inline constexpr Types kNumber = kInteger | kFraction;
inline constexpr Types kAnyType = 127;

inline Types TypeOf(json::Value value) {
  constexpr Types kByKind[] = {kNull, kNull, kBoolean, kInteger, kString, kArray, kObject};
  if (value.is_number() && !json::IsInteger(value.digits())) return kFraction;
  return kByKind[static_cast<size_t>(value.kind())];
}

// The set that a name in `type` stands for; empty for an unknown name.
Types TypesNamed(std::string_view name);

// The names that `type` has for a set, with "null" last.
std::vector<std::string_view> TypeNames(Types types);

inline constexpr uint32_t kUnbounded = std::numeric_limits<uint32_t>::max();

// Inclusive bounds on a length or a number of things.
struct Count {
  uint32_t min = 0;
  uint32_t max = kUnbounded;

  bool bounded() const { return min != 0 || max != kUnbounded; }
};

struct Property {
  std::string_view name;
  const Node* node = nullptr;
  bool required = false;
};

struct PatternProperty {
  const Pattern* pattern = nullptr;
  const Node* node = nullptr;
};

// What an object must also satisfy when it has the property `name`.
struct Dependency {
  std::string_view name;
  std::vector<std::string_view> required;
  const Node* node = nullptr;
};

// The `$dynamicAnchor`s of one schema resource.
using DynamicAnchors = absl::flat_hash_map<std::string_view, const Node*>;

// One compiled subschema, in the terms of draft 2020-12 whichever draft it was written in. A null
// pointer, a missing value or an empty list means that the keyword is absent or has no effect.
// Nodes are immutable and owned by their Schema. References make the graph cyclic, but every cycle
// passes through a property or an item.
struct Node {
  // From `type`. The schema `false` has none.
  Types types = kAnyType;
  // Summaries: the types of value that some keyword besides `type` looks at, and whether any
  // keyword applies another schema to the value itself.
  Types constrained = 0;
  bool has_applicators = false;

  json::Value constant;
  json::Value enumeration;  // An array.

  // Schemas for the value itself.
  const Node* ref = nullptr;
  std::vector<const Node*> all_of;
  std::vector<const Node*> any_of;
  std::vector<const Node*> one_of;
  const Node* negated = nullptr;
  const Node* condition = nullptr;
  const Node* then = nullptr;
  const Node* otherwise = nullptr;
  // The target of a `$dynamicRef` or `$recursiveRef`, unless an enclosing resource has the anchor
  // `dynamic_name`. One that cannot vary is compiled as a plain reference.
  const Node* dynamic_ref = nullptr;
  std::string_view dynamic_name;
  // Null throughout a schema that has no `dynamic_ref`.
  const DynamicAnchors* dynamic_anchors = nullptr;

  // Strings.
  Count length;
  const Pattern* pattern = nullptr;
  const Format* format = nullptr;  // Null unless it is known and asserted; see `format_name`.

  // Numbers. Draft 4's boolean `exclusiveMinimum` moves the bound.
  json::Value minimum;
  json::Value maximum;
  json::Value exclusive_minimum;
  json::Value exclusive_maximum;
  json::Value multiple_of;

  // Arrays. An older draft's array of `items` is `prefix_items`, and `additionalItems` is `items`.
  std::vector<const Node*> prefix_items;
  const Node* items = nullptr;
  const Node* contains = nullptr;
  const Node* unevaluated_items = nullptr;
  Count item_count;
  Count contains_count = {.min = 1};
  bool unique_items = false;

  // Objects.
  std::vector<Property> properties;        // In the schema's order.
  std::vector<std::string_view> required;  // Whether or not `properties` has them.
  std::vector<PatternProperty> pattern_properties;
  const Node* additional_properties = nullptr;
  const Node* property_names = nullptr;
  const Node* unevaluated_properties = nullptr;
  std::vector<Dependency> dependencies;
  Count property_count;

  // Indexes, filled only for long lists: positions in `properties`, and the strings of `enum`.
  absl::flat_hash_map<std::string_view, uint32_t> property_index;
  absl::flat_hash_set<std::string_view> enum_strings;

  // Annotations. They are kept even where an older draft ignores the siblings of `$ref`.
  std::string_view title;
  std::string_view description;
  std::string_view format_name;
  json::Value default_value;

  // The subschema as it was written: an object or a boolean.
  json::Value source;
  const Node* parent = nullptr;
  std::string steps_from_parent;

  // Its JSON Pointer in the schema. A node of another document has that document's URI and `#`
  // in front.
  std::string Pointer() const;

  // True if no keyword constrains anything, as in `true` and `{"title": "x"}`.
  bool accepts_all() const { return types == kAnyType && !constrained && !has_applicators; }
  bool rejects_all() const { return types == 0; }

  const Property* FindProperty(std::string_view name) const;

  // Whether `const` and `enum` allow the value.
  bool Lists(json::Value value) const;

  // The schemas that apply to the value itself, and those that apply to something inside it.
  std::vector<const Node*> InPlaceSchemas() const;
  std::vector<const Node*> InnerSchemas() const;

  // The schema in `prefix_items` or `items` for that position, if any.
  const Node* ItemAt(size_t index) const {
    return index < prefix_items.size() ? prefix_items[index] : items;
  }
};

}  // namespace tenon::schema
