#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "runtime/json/value.h"
#include "runtime/schema/node.h"

// How values travel in one dialect. The wire schema is written from a Plan, and answers are
// restored by the same Plan, so the two cannot disagree.
namespace tenon::shape {

using Nodes = std::vector<const schema::Node*>;

struct Form;

// One position in a wire value.
struct Slot {
  const Form* form = nullptr;
  // The caller's schemas that the restored value must all fit. They may be none, and below a union
  // they hold only if that branch is the one meant.
  Nodes nodes;
  std::string_view title;
  std::string description;
};

// One property of a wire object.
struct Field {
  std::string name;
  Slot slot;
  // Whether the caller requires it.
  bool required = true;
  // The wire value that stands for leaving it out, if the dialect needs one. It is null, unless
  // null is a value of the caller's; then it is of some type that the slot does not use.
  json::Value absent;
  // Not a property of the caller's: it holds an object's undeclared properties as kPairs, or a
  // tuple's further items as a kArray.
  bool spread = false;

  bool required_on_wire() const { return required || absent.exists(); }
  bool MeansAbsent(json::Value wire) const;
};

// A schema keyword, and its value as JSON text.
struct Keyword {
  std::string_view name;
  std::string json;
};

// The way that some values are written. Forms refer to each other in cycles.
struct Form {
  enum class Kind : uint8_t {
    kScalar,  // A null, boolean, number or string; one of `values`, if there are any.
    kFree,    // Any value of `types`, in the caller's form.
    kText,    // Any value of `types`, as JSON text in a string.
    kArray,   // An array of `rest`, after `fields` if the dialect has tuples.
    kObject,  // An object of `fields`, and of `rest` if the dialect has maps.
    kTuple,   // An array, as an object of `fields` named "0", "1" and so on.
    kPairs,   // A map, as an array of {"key": `key`, "value": `rest`}.
    kUnion,   // One of `branches`, which are not unions.
  };

  Kind kind = Kind::kFree;
  // In the caller's form, and on the wire. None for a schema that nothing fits.
  schema::Types types = schema::kAnyType;
  schema::Types wire_types = schema::kAnyType;
  // True if every wire value, at every depth, is in the caller's form already.
  bool as_is = true;

  std::vector<json::Value> values;
  // The provider may change the letter case of `values`.
  bool any_case = false;
  std::vector<Field> fields;
  absl::flat_hash_map<std::string, uint32_t> field_index;
  Slot key;
  Slot rest;
  std::vector<Slot> branches;

  // What the wire schema says besides.
  bool closed = false;  // `additionalProperties` is false, unless there is `rest`.
  std::vector<Keyword> keywords;
  std::string_view title;
  std::string description;
  // The subschema that a definition of this form is named after. May be null.
  const schema::Node* origin = nullptr;

  const Field* FindField(std::string_view name) const;

  template <typename Visit>
  void ForEachSlot(Visit visit) const {
    for (const Field& field : fields) visit(field.slot);
    for (const Slot& branch : branches) visit(branch);
    if (key.form != nullptr) visit(key);
    if (rest.form != nullptr) visit(rest);
  }
};

inline constexpr std::string_view kPairKey = "key";
inline constexpr std::string_view kPairValue = "value";

// Refers to the caller's Schema, which must outlive it.
struct Plan {
  // Its `nodes` are the caller's root alone.
  Slot root;
  // If not empty, the wire's root is an object with this one property, which holds `root`.
  std::string wrapper;
  std::deque<Form> forms;
};

}  // namespace tenon::shape
