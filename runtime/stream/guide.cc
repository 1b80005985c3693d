#include "runtime/stream/guide.h"

#include <algorithm>

#include "runtime/schema/pattern.h"
#include "runtime/schema/validate.h"

namespace tenon::stream {
namespace {

using schema::Node;
using Kind = shape::Form::Kind;

// These keep the work for each value constant.
constexpr size_t kMaxNodes = 32;
constexpr size_t kMembersSearchedForTag = 8;

const shape::Slot* UnlessAsIs(const shape::Slot& slot) {
  return slot.form && !slot.form->as_is ? &slot : nullptr;
}

bool Forbids(const Node& node, std::string_view name) {
  return node.additional_properties && node.additional_properties->rejects_all() &&
         node.pattern_properties.empty() && !node.FindProperty(name);
}

// Whether no object that has the property fits, looking `levels` of unions deep.
bool RulesOut(const Node& node, std::string_view name, int levels) {
  const auto all_do = [&](const std::vector<const Node*>& branches) {
    return levels > 0 && !branches.empty() &&
           std::ranges::all_of(
               branches, [&](const Node* branch) { return RulesOut(*branch, name, levels - 1); });
  };
  return !(schema::PossibleTypes(node) & schema::kObject) ||
         std::ranges::any_of(schema::Conjuncts(node), [&](const Node* part) {
           return Forbids(*part, name) || all_do(part->any_of) || all_do(part->one_of);
         });
}

}  // namespace

schema::Types Position::Types() const {
  schema::Types types = schema::kAnyType;
  for (const Node* node : nodes)
    types &= node->has_applicators ? PossibleTypes(*node) : node->types;
  return types;
}

Guide::Guide(const Position& position, bool is_object) {
  layout_ = is_object ? Layout::kObject : Layout::kArray;
  if (position.slot && !ChooseForm(*position.slot, is_object)) {
    layout_ = Layout::kOpaque;
    return;
  }
  for (const Node* node : position.nodes) Include(*node);
  if (undecided())
    Decide(type() == schema::kArray ? json::Value::Array({}) : json::Value::Object({}));
}

bool Guide::ChooseForm(const shape::Slot& slot, bool is_object) {
  const shape::Form& form = *slot.form;
  if (form.kind == Kind::kUnion) {
    const auto possible = [is_object](const shape::Slot& branch) {
      return (branch.form->types | branch.form->wire_types) &
             (is_object ? schema::kObject : schema::kArray);
    };
    return std::ranges::count_if(form.branches, possible) == 1 &&
           ChooseForm(*std::ranges::find_if(form.branches, possible), is_object);
  }
  slot_ = UnlessAsIs(slot);
  if (form.kind == Kind::kPairs && !is_object) layout_ = Layout::kPairs;
  return !slot_ || layout_ == Layout::kPairs ||
         form.kind == (is_object ? Kind::kObject : Kind::kArray);
}

void Guide::Include(const Node& node) {
  if (!node.has_applicators) return nodes_.push_back(&node);
  for (const Node* part : schema::Conjuncts(node)) {
    if (nodes_.size() >= kMaxNodes) return;
    if (std::ranges::count(nodes_, part)) continue;
    nodes_.push_back(part);
    if (!part->any_of.empty()) unions_.push_back({part, part->any_of});
    if (!part->one_of.empty()) unions_.push_back({part, part->one_of});
  }
}

const Node* Guide::Narrow(std::span<const json::Member> members) {
  // A wire value may differ from the caller's, and is then no evidence.
  if (slot_ || layout_ != Layout::kObject || members.size() > kMembersSearchedForTag)
    return nullptr;
  return Decide(json::Value::Object(members));
}

const Node* Guide::Decide(json::Value start) {
  for (size_t i = 0; i < unions_.size();) {
    const std::vector<const Node*> left = schema::PlausibleBranches(unions_[i].branches, start);
    if (left.empty()) return unions_[i].owner;
    if (left.size() > 1) {
      ++i;
      continue;
    }
    unions_.erase(unions_.begin() + static_cast<ptrdiff_t>(i));
    Include(*left.front());
  }
  return nullptr;
}

bool Guide::OpenEnded() const {
  return undecided() || std::ranges::any_of(nodes_, [](const Node* node) {
           return node->condition || node->unevaluated_items || node->unevaluated_properties ||
                  !node->dependencies.empty();
         });
}

Position Guide::Property(std::string_view name, int64_t& steps) const {
  Position child{.declared = false};
  if (slot_) {
    const shape::Form& form = *slot_->form;
    child.field = form.FindField(name);
    child.slot = UnlessAsIs(child.field ? child.field->slot : form.rest);
    child.opaque =
        child.field ? child.field->spread : !form.fields.empty() && form.fields.back().spread;
    if (child.opaque) return child;
  }
  for (const Node* node : nodes_) {
    const size_t before = child.nodes.size();
    if (const schema::Property* property = node->FindProperty(name)) {
      child.nodes.push_back(property->node);
      child.declared = true;
    }
    bool unsure = false;
    for (const auto& [pattern, schema] : node->pattern_properties) {
      int64_t budget = std::max<int64_t>(0, schema::Pattern::kDefaultBudget - steps);
      steps += budget + 1;
      if (pattern->Search(name, budget)) child.nodes.push_back(schema);
      steps -= budget;
      unsure |= budget < 0;
    }
    if (child.nodes.size() > before || unsure || !node->additional_properties) continue;
    child.nodes.push_back(node->additional_properties);
    if (node->additional_properties->rejects_all()) child.forbidder = node;
  }
  child.opaque = child.nodes.empty() && OpenEnded();
  return child;
}

Position Guide::Item(size_t index) const {
  Position child;
  if (slot_) {
    const shape::Form& form = *slot_->form;
    child.slot = UnlessAsIs(index < form.fields.size() ? form.fields[index].slot : form.rest);
  }
  for (const Node* node : nodes_) {
    if (const Node* item = node->ItemAt(index)) child.nodes.push_back(item);
  }
  child.opaque = child.nodes.empty() && OpenEnded();
  return child;
}

bool WrapperIsUnambiguous(const shape::Plan& plan) {
  // Restoring may turn such an object into an array, or take the property away.
  const auto reshapes = [&](const shape::Slot& slot) {
    return slot.form->kind == Kind::kTuple || slot.form->FindField(plan.wrapper);
  };
  return !reshapes(plan.root) && std::ranges::none_of(plan.root.form->branches, reshapes) &&
         RulesOut(*plan.root.nodes.front(), plan.wrapper, 2);
}

}  // namespace tenon::stream
