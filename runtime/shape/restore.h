#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "runtime/json/arena.h"
#include "runtime/json/document.h"
#include "runtime/schema/violation.h"
#include "runtime/shape/plan.h"

namespace tenon::shape {

// A value in the caller's form. It is not validated yet.
struct Restored {
  json::Value value;
  // Why there is no such value: a repeated key, a string that is not JSON text, a gap in a tuple.
  // Pointers start at `value`.
  std::vector<schema::Violation> faults;
};

// Turns wire values into the caller's form, with 3.0 as 3 where the schema wants an integer.
//
// A model may ignore the wire form. So whatever is not of the wire's type is taken to be in the
// caller's form: an array for a tuple, an object for a map, anything but a string for JSON text.
// Unknown properties are kept, for the validator to judge.
//
// Results borrow from the wire values and from the Restorer, and the wire values must outlive it.
class Restorer {
 public:
  // A whole answer. It is unwrapped if it is an object with the wrapper as its only property.
  Restored Restore(const Plan& plan, json::Value wire);
  // One finished value. For a field, ask Field::MeansAbsent first.
  Restored Restore(const Slot& slot, json::Value wire);

 private:
  using Place = std::pair<const void*, const void*>;

  json::Value At(const Slot& slot, json::Value wire);
  json::Value Below(std::string_view step, bool declared, const Slot& slot, json::Value wire);
  json::Value Text(const Form& form, json::Value wire);
  json::Value Array(const Form& form, json::Value wire);
  json::Value Object(const Form& form, json::Value wire);
  json::Value Tuple(const Form& form, json::Value wire);
  void AddEntries(const Form& pairs, json::Value wire, std::vector<json::Member>& members);
  json::Value Union(const Slot& slot, json::Value wire);
  Restored BestGuess(const Slot& slot, const std::vector<const Slot*>& branches, json::Value wire);
  bool Conforms(const Form& form, json::Value wire);
  void Fault(std::string_view keyword, std::string_view message);
  void MoveFaults(size_t first, std::string_view step, bool declared);

  json::Arena arena_;
  std::vector<json::Document> texts_;
  std::vector<schema::Violation> faults_;
  // These keep nested unions from taking exponential time.
  absl::flat_hash_map<Place, bool> conforms_;
  absl::flat_hash_map<Place, Restored> guesses_;
};

}  // namespace tenon::shape
