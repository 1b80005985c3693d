#include "runtime/shape/restore.h"

#include <algorithm>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "runtime/base/text.h"
#include "runtime/json/equal.h"
#include "runtime/schema/validate.h"
#include "runtime/shape/integers.h"

namespace tenon::shape {
namespace {

using json::Member;
using json::Value;
using Kind = Form::Kind;

// Tells containers apart; null for a value with nothing inside.
const void* Identity(Value value) {
  if (!value.items().empty()) return value.items().data();
  return value.members().empty() ? nullptr : value.members().data();
}

bool Lists(const Form& form, Value wire) {
  return form.values.empty() ||
         std::ranges::any_of(form.values, [&](Value listed) { return json::Equal(listed, wire); });
}

// The listed string that differs from `wire` only in case, if there is just one.
Value InListedCase(const Form& form, Value wire) {
  if (!form.any_case || !wire.is_string() || Lists(form, wire)) return wire;
  const auto alike = [&](Value listed) {
    return absl::EqualsIgnoreCase(Absl(listed.string()), Absl(wire.string()));
  };
  return std::ranges::count_if(form.values, alike) == 1 ? *std::ranges::find_if(form.values, alike)
                                                        : wire;
}

bool IsPair(Value item) {
  return item.members().size() == 2 && item[kPairKey].is_string() && item[kPairValue].exists();
}

// The field for an object's member at `position`. Models mostly keep the schema's order.
const Field* FieldFor(const Form& form, std::string_view name, size_t position) {
  if (position < form.fields.size() && form.fields[position].name == name)
    return &form.fields[position];
  return form.FindField(name);
}

// The slot for properties or items beyond the declared ones. It may have no form.
const Slot& RestOf(const Form& form) {
  const bool spreads = !form.fields.empty() && form.fields.back().spread;
  return spreads ? form.fields.back().slot.form->rest : form.rest;
}

// How likely it is that an object which fits no branch exactly was meant for this one. A wrong tag
// outweighs all else, and a null that may stay beats one that is dropped.
int64_t Affinity(const Form& form, Value wire) {
  int64_t score = 0;
  for (const auto& [name, value] : wire.members()) {
    const Field* field = form.FindField(name);
    if (field == nullptr) continue;
    const Form& inner = *field->slot.form;
    if (field->MeansAbsent(value)) {
      score += 1;
    } else {
      score += Lists(inner, InListedCase(inner, value)) ? 2 : -int64_t{INT32_MAX};
    }
  }
  return score;
}

// The items that one field of a tuple stands for. The result may point at `value`.
std::span<const Value> ItemsGiven(const Field& field, const Value& value) {
  if (field.spread) return value.items();
  return {&value, value.exists() && !field.MeansAbsent(value) ? 1U : 0U};
}

bool HasGap(const Form& tuple, Value wire) {
  bool ended = false;
  for (const Field& field : tuple.fields) {
    const bool given = !ItemsGiven(field, wire[field.name]).empty();
    if (ended && given) return true;
    ended |= !given;
  }
  return false;
}

}  // namespace

Restored Restorer::Restore(const Plan& plan, Value wire) {
  const bool wrapped =
      !plan.wrapper.empty() && wire.members().size() == 1 && wire.members()[0].key == plan.wrapper;
  return Restore(plan.root, wrapped ? wire.members()[0].value : wire);
}

Restored Restorer::Restore(const Slot& slot, Value wire) {
  const Value value = At(slot, wire);
  if (!faults_.empty()) return {.faults = std::exchange(faults_, {})};
  return {.value = WithPlainIntegers(slot.nodes, value, arena_)};
}

Value Restorer::At(const Slot& slot, Value wire) {
  const Form& form = *slot.form;
  if (form.as_is) return wire;
  switch (form.kind) {
    case Kind::kScalar:
    case Kind::kFree:
      return InListedCase(form, wire);
    case Kind::kText:
      return Text(form, wire);
    case Kind::kArray:
      return Array(form, wire);
    case Kind::kTuple:
      return wire.is_object() ? Tuple(form, wire) : Array(form, wire);
    case Kind::kObject:
      return Object(form, wire);
    case Kind::kPairs: {
      if (!wire.is_array()) return Object(form, wire);
      std::vector<Member> members;
      AddEntries(form, wire, members);
      return arena_.Object(members);
    }
    case Kind::kUnion:
      return Union(slot, wire);
  }
  return wire;
}

Value Restorer::Below(std::string_view step, bool declared, const Slot& slot, Value wire) {
  const size_t first = faults_.size();
  const Value value = At(slot, wire);
  MoveFaults(first, step, declared);
  return value;
}

Value Restorer::Text(const Form& form, Value wire) {
  if (!wire.is_string()) return wire;
  json::Document& document = texts_.emplace_back();
  const absl::Status status = document.Parse(wire.string());
  if (status.ok() && (schema::TypeOf(document.root()) & form.types) != 0) return document.root();
  // A plain string stands for itself, unless it looks like a failed attempt at JSON.
  const absl::string_view start =
      absl::StripLeadingAsciiWhitespace(Absl(wire.string())).substr(0, 1);
  const bool broken = !status.ok() && (start == "{" || start == "[" || start == "\"");
  if ((form.types & schema::kString) != 0 && !broken) return wire;
  if (status.ok()) return document.root();
  Fault("json", "the string must hold JSON text: " + std::string(status.message()));
  return wire;
}

// Also for a tuple that came in the caller's form.
Value Restorer::Array(const Form& form, Value wire) {
  if (!wire.is_array()) return wire;
  std::vector<Value> items(wire.items().begin(), wire.items().end());
  for (size_t i = 0; i < items.size(); ++i) {
    const Slot& slot =
        i < form.fields.size() && !form.fields[i].spread ? form.fields[i].slot : RestOf(form);
    if (slot.form == nullptr) break;
    const size_t first = faults_.size();
    items[i] = At(slot, items[i]);
    if (faults_.size() > first) MoveFaults(first, std::to_string(i), true);
  }
  return arena_.Array(items);
}

// Also for a map that came in the caller's form.
Value Restorer::Object(const Form& form, Value wire) {
  if (!wire.is_object()) return wire;
  std::vector<Member> members;
  members.reserve(wire.members().size());
  Value pairs;
  size_t position = 0;
  for (const auto& [name, value] : wire.members()) {
    const Field* field = FieldFor(form, name, position++);
    if (field != nullptr && field->spread && value.is_array()) {
      pairs = value;
    } else if (field == nullptr || field->spread) {
      const Slot& rest = RestOf(form);
      members.push_back({name, rest.form == nullptr ? value : Below(name, false, rest, value)});
    } else if (!field->MeansAbsent(value)) {
      members.push_back({name, Below(name, true, field->slot, value)});
    }
  }
  if (pairs.exists()) AddEntries(*form.fields.back().slot.form, pairs, members);
  return arena_.Object(members);
}

Value Restorer::Tuple(const Form& form, Value wire) {
  std::vector<Value> items;
  size_t known = 0;
  for (const Field& field : form.fields) {
    const Value value = wire[field.name];
    known += value.exists() && (!field.spread || value.is_array()) ? 1 : 0;
    const std::span<const Value> given = ItemsGiven(field, value);
    items.insert(items.end(), given.begin(), given.end());
  }
  if (HasGap(form, wire)) Fault("prefixItems", "no item may follow one that is left out");
  if (known != wire.members().size()) Fault("prefixItems", "expected only the declared positions");
  return Array(form, arena_.Array(items));
}

void Restorer::AddEntries(const Form& pairs, Value wire, std::vector<Member>& members) {
  absl::flat_hash_set<std::string_view> keys;
  for (const Member& member : members) keys.insert(member.key);
  for (const Value item : wire.items()) {
    if (!IsPair(item)) return Fault("type", R"(expected a list of {"key": string, "value": ...})");
    const std::string_view key = At(pairs.key, item[kPairKey]).string();
    if (keys.insert(key).second) {
      members.push_back({key, Below(key, false, pairs.rest, item[kPairValue])});
    } else {
      const size_t first = faults_.size();
      Fault("uniqueKeys", "a key may appear only once");
      MoveFaults(first, key, false);
    }
  }
}

// Planning made sure that all the branches that a value conforms to restore it alike.
Value Restorer::Union(const Slot& slot, Value wire) {
  const schema::Types type = schema::TypeOf(wire);
  absl::InlinedVector<const Slot*, 4> branches;
  for (const Slot& branch : slot.form->branches) {
    if (((branch.form->types | branch.form->wire_types) & type) != 0) branches.push_back(&branch);
  }
  if (branches.empty()) return wire;
  for (const Slot* branch : branches) {
    if (branches.size() == 1 || Conforms(*branch->form, wire)) return At(*branch, wire);
  }
  const Place place = {&slot, Identity(wire)};
  if (place.second == nullptr || !guesses_.contains(place)) {
    Restored guess = BestGuess(slot, {branches.begin(), branches.end()}, wire);
    guesses_.insert_or_assign(place, std::move(guess));
  }
  const Restored& guess = guesses_.at(place);
  for (const schema::Violation& fault : guess.faults) {
    if (faults_.size() < schema::kMaxViolations) faults_.push_back(fault);
  }
  return guess.value;
}

Restored Restorer::BestGuess(const Slot& slot, const std::vector<const Slot*>& branches,
                             Value wire) {
  std::vector<std::pair<int64_t, const Slot*>> ranked;
  for (const Slot* branch : branches) ranked.emplace_back(Affinity(*branch->form, wire), branch);
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
  std::vector<schema::Violation> outer = std::exchange(faults_, {});
  Restored guess;
  for (const auto& [score, branch] : ranked) {
    const bool among_best = score == ranked[0].first;
    if (!among_best && score < 0) break;
    Restored tried = {.value = At(*branch, wire), .faults = std::exchange(faults_, {})};
    const auto fits = [&](const schema::Node* node) { return schema::Fits(*node, tried.value); };
    // A lesser branch counts only if the model wrote the caller's form.
    const bool found = tried.faults.empty() && (among_best || json::Equal(tried.value, wire)) &&
                       std::ranges::all_of(slot.nodes, fits);
    if (found || !guess.value.exists()) guess = std::move(tried);
    if (found) break;
  }
  faults_ = std::move(outer);
  return guess;
}

// Whether a value has exactly this wire form. Bounds and patterns do not count.
bool Restorer::Conforms(const Form& form, Value wire) {
  if ((schema::TypeOf(wire) & form.wire_types) == 0) return false;
  if (form.kind == Kind::kScalar || form.kind == Kind::kText) return Lists(form, wire);
  const Place place = {&form, Identity(wire)};
  if (const auto known = conforms_.find(place); known != conforms_.end()) return known->second;
  bool conforms = false;
  if (form.kind == Kind::kUnion) {
    conforms = std::ranges::any_of(
        form.branches, [&](const Slot& branch) { return Conforms(*branch.form, wire); });
  } else if (wire.is_array()) {
    conforms = std::ranges::all_of(wire.items(), [&](Value item) {
      if (form.kind == Kind::kArray) return Conforms(*form.rest.form, item);
      return IsPair(item) && Conforms(*form.key.form, item[kPairKey]) &&
             Conforms(*form.rest.form, item[kPairValue]);
    });
  } else {
    auto missing = std::ranges::count_if(form.fields, &Field::required_on_wire);
    conforms = std::ranges::all_of(wire.members(),
                                   [&](const Member& member) {
                                     const Field* field = form.FindField(member.key);
                                     if (field == nullptr) return false;
                                     missing -= field->required_on_wire() ? 1 : 0;
                                     return field->MeansAbsent(member.value) ||
                                            Conforms(*field->slot.form, member.value);
                                   }) &&
               missing == 0 && !(form.kind == Kind::kTuple && HasGap(form, wire));
  }
  if (place.second != nullptr) conforms_.emplace(place, conforms);
  return conforms;
}

void Restorer::Fault(std::string_view keyword, std::string_view message) {
  if (faults_.size() >= schema::kMaxViolations) return;
  faults_.push_back({.keyword = std::string(keyword), .message = std::string(message)});
}

// Puts the faults from `first` on below one more step.
void Restorer::MoveFaults(size_t first, std::string_view step, bool declared) {
  for (size_t i = first; i < faults_.size(); ++i) schema::Prefix(step, declared, faults_[i]);
}

}  // namespace tenon::shape
