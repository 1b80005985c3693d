#include "tests/runtime/shape/to_wire.h"

#include <algorithm>
#include <vector>

#include "runtime/json/equal.h"
#include "runtime/json/writer.h"
#include "runtime/schema/validate.h"
#include "runtime/shape/contents.h"

namespace tenon::shape {
namespace {

using json::Member;
using json::Value;
using schema::Node;
using Kind = Form::Kind;

// `nodes` and the subschemas below them, for the same value, that it passes.
Nodes Passed(Nodes nodes, Value value) {
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Node& node = *nodes[i];
    for (const Node* inner : node.InPlaceSchemas()) {
      if (inner == node.condition || inner == node.negated) continue;
      if (inner == node.then || inner == node.otherwise) {
        if (schema::Fits(*node.condition, value) != (inner == node.then)) continue;
      }
      if (schema::Fits(*inner, value)) nodes.push_back(inner);
    }
  }
  return nodes;
}

bool HasIntendedType(const Nodes& nodes, Value value) {
  schema::Types hinted = 0;
  for (const Node* node : nodes) {
    if (node->types != schema::kAnyType) return true;
    hinted |= node->constrained;
  }
  return hinted == 0 || (hinted & schema::TypeOf(value)) != 0;
}

bool IsDeclared(const Nodes& given, Value value) {
  const Nodes nodes = Passed(given, value);
  if (!HasIntendedType(nodes, value)) return false;
  const bool declares = std::ranges::any_of(nodes, [](const Node* node) {
    return !node->properties.empty() || !node->pattern_properties.empty();
  });
  for (const auto& [name, member] : value.members()) {
    Nodes inner;
    for (const Node* node : nodes) {
      AddPropertyNodes(*node, name, inner);
      // `additionalProperties: true` tolerates, and declares nothing.
      const Node* additional = node->additional_properties;
      if (additional != nullptr && additional->accepts_all()) std::erase(inner, additional);
    }
    if (inner.empty() ? declares : !IsDeclared(inner, member)) return false;
  }
  for (size_t i = 0; i < value.items().size(); ++i) {
    Nodes inner;
    for (const Node* node : nodes) {
      if (const Node* item = node->ItemAt(i)) inner.push_back(item);
    }
    if (!IsDeclared(inner, value[i])) return false;
  }
  return true;
}

// Each method gives a missing value where the form has no room.
class Encoder {
 public:
  explicit Encoder(json::Arena& arena) : arena_(arena) {}

  Value At(const Slot& slot, Value value) {
    if (slot.form == nullptr || (schema::TypeOf(value) & slot.form->types) == 0) return {};
    const Form& form = *slot.form;
    switch (form.kind) {
      case Kind::kScalar: {
        const auto same = [&](Value listed) { return json::Equal(listed, value); };
        return form.values.empty() || std::ranges::any_of(form.values, same) ? value : Value();
      }
      case Kind::kFree:
        return value;
      case Kind::kText:
        return arena_.String(json::ToText(value));
      case Kind::kArray:
        return Array(form, value.items());
      case Kind::kPairs:
        return Pairs(form, value.members());
      case Kind::kObject:
        return Object(form, value);
      case Kind::kTuple:
        return Tuple(form, value.items());
      case Kind::kUnion:
        return Union(form, value);
    }
    return {};
  }

 private:
  Value Array(const Form& form, std::span<const Value> items) {
    std::vector<Value> wire;
    for (const Value item : items) {
      wire.push_back(
          At(wire.size() < form.fields.size() ? form.fields[wire.size()].slot : form.rest, item));
      if (!wire.back().exists()) return {};
    }
    return arena_.Array(wire);
  }

  Value Pairs(const Form& form, std::span<const Member> members) {
    std::vector<Value> wire;
    for (const auto& [name, value] : members) {
      const Member pair[] = {{kPairKey, At(form.key, Value::String(name))},
                             {kPairValue, At(form.rest, value)}};
      wire.push_back(Complete(pair));
      if (!wire.back().exists()) return {};
    }
    return arena_.Array(wire);
  }

  Value Object(const Form& form, Value object) {
    std::vector<Member> wire;
    std::vector<Member> others;
    for (const auto& [name, value] : object.members()) {
      const Field* field = form.FindField(name);
      if (field != nullptr && !field->spread) {
        wire.push_back({name, At(field->slot, value)});
      } else if (!form.fields.empty() && form.fields.back().spread) {
        others.push_back({name, value});
      } else {
        wire.push_back(
            {name, form.rest.form == nullptr && !form.closed ? value : At(form.rest, value)});
      }
    }
    for (const Field& field : form.fields) {
      if (field.spread) {
        wire.push_back({field.name, Pairs(*field.slot.form, others)});
      } else if (field.required_on_wire() && !object[field.name].exists()) {
        wire.push_back({field.name, field.absent});
      }
    }
    return Complete(wire);
  }

  Value Tuple(const Form& form, std::span<const Value> items) {
    std::vector<Member> wire;
    for (const Field& field : form.fields) {
      if (field.spread) {
        wire.push_back({field.name, Array(*field.slot.form, std::exchange(items, {}))});
      } else if (!items.empty()) {
        wire.push_back({field.name, At(field.slot, items[0])});
        items = items.subspan(1);
      } else if (field.required_on_wire()) {
        wire.push_back({field.name, field.absent});
      }
    }
    return items.empty() ? Complete(wire) : Value();
  }

  // The branch that a model would take: one whose constraints the value meets.
  Value Union(const Form& form, Value value) {
    Value fallback;
    for (const Slot& branch : form.branches) {
      const Value wire = At(branch, value);
      if (!wire.exists()) continue;
      if (branch.form->origin == nullptr || schema::Fits(*branch.form->origin, value)) return wire;
      fallback = wire;
    }
    return fallback;
  }

  Value Complete(std::span<const Member> members) {
    const bool whole =
        std::ranges::all_of(members, [](const Member& m) { return m.value.exists(); });
    return whole ? arena_.Object(members) : Value();
  }

  json::Arena& arena_;
};

}  // namespace

bool IsDeclared(const Node& root, Value value) { return IsDeclared(Nodes{&root}, value); }

std::optional<Value> ToWire(const Plan& plan, Value value, json::Arena& arena) {
  const Member wrapped[] = {{plan.wrapper, Encoder(arena).At(plan.root, value)}};
  if (!wrapped[0].value.exists()) return std::nullopt;
  return plan.wrapper.empty() ? wrapped[0].value : arena.Object(wrapped);
}

}  // namespace tenon::shape
