// The one walker behind the strict dialects. It gives each position of the caller's schema a Form
// that the dialect's Rules allow, and that has room for every value the caller declares.

#include <algorithm>
#include <deque>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"
#include "runtime/schema/validate.h"
#include "runtime/shape/adapt.h"
#include "runtime/shape/alternatives.h"
#include "runtime/shape/constraints.h"
#include "runtime/shape/contents.h"
#include "runtime/shape/rules.h"
#include "runtime/shape/terms.h"

namespace tenon::shape {
namespace {

using json::Value;
using schema::kArray;
using schema::kObject;
using schema::kString;
using schema::Node;
using schema::Types;
using Kind = Form::Kind;

constexpr int64_t kMaxSteps = 2'000'000;
constexpr size_t kStepsPerSlot = 20;

// The values of one JSON type in one Alternative.
struct Leaf {
  const Alternative* alternative;
  Kind kind;
  Types types;
  std::vector<Value> values;
  Nodes possible;
  Contents contents;
};

// A value for Field::absent that none of the slot's own can be mistaken for.
Value AbsentMarker(Types used) {
  if ((used & schema::kNull) == 0) return Value::Null();
  if ((used & schema::kBoolean) == 0) return Value::Bool(false);
  if ((used & kString) == 0) return Value::String("absent");
  return (used & schema::kNumber) == 0 ? Value::Number("0") : Value();
}

Types WireTypes(Kind kind, Types types) {
  if (kind == Kind::kText) return kString;
  if (kind == Kind::kTuple) return kObject;
  return kind == Kind::kPairs ? kArray : types;
}

class Planner {
 public:
  Planner(AdaptOptions options, Adaptation& adaptation)
      : options_(options), rules_(RulesOf(options.dialect)), adaptation_(adaptation) {}

  void Run(const Node& root) {
    Slot& slot = adaptation_.plan.root;
    slot = SlotFor({.options = {{&root}}, .certain = {&root}});
    if (slot.form->types == 0) Fail("no value fits it");
    if (slot.form->kind == Kind::kText) Fail("its root is free-form");
    // Containers are filled from a queue, so that recursion in the schema is none here.
    for (; !unfilled_.empty() && adaptation_.obstacle.empty(); unfilled_.pop_front()) {
      Fill(*unfilled_.front().first, unfilled_.front().second);
    }
    MarkChangedForms();
    adaptation_.notes = std::move(notes_).Take();
  }

 private:
  Slot SlotFor(const Demand& demand, Types allowed = schema::kAnyType) {
    Slot slot = {.nodes = demand.certain};
    Spend(kStepsPerSlot);
    std::deque<Alternatives> expanded;
    std::vector<Leaf> leaves;
    for (const Nodes& option : demand.options) {
      const Alternatives& alternatives = expanded.emplace_back(AlternativesOf(option, budget_));
      if (!alternatives.obstacle.empty()) Fail(alternatives.obstacle);
      if (!adaptation_.obstacle.empty()) break;
      for (const Node* node : alternatives.one_ofs) notes_.Add(*node, "oneOf is sent as anyOf");
      if (slot.title.empty()) slot.title = alternatives.title;
      if (slot.description != alternatives.description)
        AddLine(slot.description, alternatives.description);
      const bool nullable = std::ranges::all_of(
          option, [](const Node* node) { return schema::Fits(*node, Value::Null()); });
      for (const Alternative& alternative : alternatives.list) {
        AddLeaves(alternative, nullable ? allowed : allowed & ~schema::kNull, demand.possible,
                  leaves);
      }
    }
    Join(demand, leaves, slot);
    return slot;
  }

  void AddLeaves(const Alternative& alternative, Types allowed, const Nodes& inherited,
                 std::vector<Leaf>& leaves) {
    Types types = alternative.types & allowed;
    if (options_.integers_as_strings && types == (kString | schema::kInteger)) types = kString;
    if (!Spend(1)) return;
    const auto listed = alternative.ListedValues();
    if (listed) Spend(listed->size() / 8);
    if (!listed && (types | schema::kNull) == schema::kAnyType) {
      leaves.push_back({&alternative, OpaqueKind(), types});
      return;
    }
    for (const Types type :
         {kObject, kArray, kString, schema::kNumber, schema::kBoolean, schema::kNull}) {
      Leaf leaf = {&alternative, Kind::kScalar, static_cast<Types>(types & type)};
      if (listed) {
        std::ranges::copy_if(*listed, std::back_inserter(leaf.values),
                             [&](Value value) { return (schema::TypeOf(value) & type) != 0; });
      }
      if (leaf.types == 0 || (listed && leaf.values.empty())) continue;
      if (type == kObject || type == kArray) {
        leaf.possible = PossibleNodes(alternative, inherited);
        if (!Spend(StepsForContents(alternative.nodes, leaf.possible))) return;
        leaf.contents =
            (type == kObject ? ObjectContents : ArrayContents)(alternative, leaf.possible);
        leaf.kind =
            listed || leaf.contents.free ? OpaqueKind() : ContainerKind(type, leaf.contents);
      }
      leaves.push_back(std::move(leaf));
    }
  }

  Kind OpaqueKind() const { return rules_.open_containers ? Kind::kFree : Kind::kText; }

  Kind ContainerKind(Types type, const Contents& contents) const {
    if (rules_.open_containers) return type == kObject ? Kind::kObject : Kind::kArray;
    if (type == kArray) return contents.entries.empty() ? Kind::kArray : Kind::kTuple;
    return contents.entries.empty() && !contents.rest.options.empty() ? Kind::kPairs
                                                                      : Kind::kObject;
  }

  // Makes the leaves one form, in which no two of them look alike on the wire.
  void Join(const Demand& demand, std::vector<Leaf>& leaves, Slot& slot) {
    Types all = 0;
    Types opaque = 0;
    Types plain = 0;
    for (const Leaf& leaf : leaves) {
      all |= leaf.types;
      if (leaf.kind == OpaqueKind()) opaque |= leaf.types;
      if (leaf.kind == Kind::kScalar || leaf.kind == Kind::kArray) plain |= leaf.types;
    }
    // JSON text cannot stand beside a string.
    if (!rules_.open_containers && opaque != 0 && (plain & kString) != 0) {
      return MakeOpaque(demand, all, slot);
    }
    std::vector<Slot> branches;
    absl::flat_hash_set<const Form*> seen;
    for (Leaf& leaf : leaves) {
      if (leaf.kind == OpaqueKind()) continue;
      // An empty list of pairs is an empty array too, so here the pairs go inside an object.
      if (leaf.kind == Kind::kPairs && (plain & kArray) != 0) leaf.kind = Kind::kObject;
      const Alternative& from = *leaf.alternative;
      const Form* form = FormFor(std::move(leaf));
      if (seen.insert(form).second) branches.push_back({form, {}, from.title, from.description});
    }
    if (opaque != 0) branches.insert(branches.begin(), OpaqueBranch(leaves, opaque));
    if (branches.size() > 1) {
      slot.form = UnionOf(std::move(branches));
    } else if (branches.empty()) {
      slot.form = &NewForm(Kind::kScalar, 0);
    } else {
      slot.form = branches[0].form;
      AddLine(slot.description, branches[0].description);
    }
  }

  // The whole position travels as JSON text or in free form, and its schema as a description.
  void MakeOpaque(const Demand& demand, Types types, Slot& slot) {
    Form& form = NewForm(OpaqueKind(), types);
    if (!DescribeOpaque(demand.options, form, notes_)) {
      Fail("a free-form part of it is too large or recursive to put in a description");
    }
    Spend(StepsFor(form.description.size()));
    slot.form = &form;
  }

  Slot OpaqueBranch(const std::vector<Leaf>& leaves, Types types) {
    Demand demand;
    Slot slot;
    for (const Leaf& leaf : leaves) {
      if (leaf.kind != OpaqueKind()) continue;
      demand.options.push_back(leaf.alternative->nodes);
      AddLine(slot.description, leaf.alternative->description);
    }
    MakeOpaque(demand, types, slot);
    return slot;
  }

  const Form* UnionOf(std::vector<Slot> branches) {
    Key key;
    for (const Slot& branch : branches) {
      key.first.push_back(branch.form);
      absl::StrAppend(&key.second, "|", Absl(branch.title), "|", branch.description);
    }
    const Form*& known = forms_[std::move(key)];
    if (known != nullptr) return known;
    Form& form = NewForm(Kind::kUnion, 0);
    for (const Slot& branch : branches) {
      form.types |= branch.form->types;
      form.wire_types |= branch.form->wire_types;
    }
    form.branches = std::move(branches);
    return known = &form;
  }

  // Leaves that come from the same subschemas share a form, which is what ends recursion.
  const Form* FormFor(Leaf leaf) {
    const Alternative& from = *leaf.alternative;
    Key key = {{}, {static_cast<char>(leaf.kind), static_cast<char>(leaf.types)}};
    if (leaf.types != schema::kNull) {
      key.first.assign(from.nodes.begin(), from.nodes.end());
      for (const Choice& choice : from.choices) key.first.push_back(&choice.branches());
      key.first.push_back(nullptr);
      Nodes possible = leaf.possible;
      std::ranges::sort(possible);
      key.first.insert(key.first.end(), possible.begin(), possible.end());
    }
    const Form*& known = forms_[std::move(key)];
    if (known != nullptr) return known;
    Form& form = NewForm(leaf.kind, leaf.types);
    known = &form;
    if (leaf.types == schema::kNull) return &form;
    form.origin = from.nodes.empty() ? nullptr : from.nodes[0];
    form.values = std::move(leaf.values);
    form.any_case = !rules_.keeps_enum_case && form.types == kString && !form.values.empty();
    if (Spend(1)) AddConstraints(from, rules_, form, notes_);
    Spend(StepsFor(form.description.size()));
    if (leaf.kind != Kind::kScalar) unfilled_.emplace_back(&form, std::move(leaf.contents));
    return &form;
  }

  Form& NewForm(Kind kind, Types types) {
    Form& form = adaptation_.plan.forms.emplace_back();
    form.kind = kind;
    form.types = types;
    form.wire_types = WireTypes(kind, types);
    return form;
  }

  void Fill(Form& form, const Contents& contents) {
    form.closed = contents.closed || !rules_.open_containers;
    for (const Entry& entry : contents.entries) {
      const bool is_item = form.types == kArray;
      Field field = {.name = is_item ? std::to_string(form.fields.size()) : std::string(entry.name),
                     .slot = SlotFor(entry.demand),
                     .required = entry.required};
      if (field.slot.form->types == 0 && !field.required && !is_item) continue;
      if (rules_.all_required && !field.required) {
        if (!AbsentMarker(field.slot.form->wire_types).exists()) {
          MakeOpaque(entry.demand, field.slot.form->types, field.slot);
        }
        field.absent = AbsentMarker(field.slot.form->wire_types);
      }
      AddField(std::move(field), form);
    }
    if (contents.rest.options.empty()) return;
    const bool in_place = rules_.open_containers || form.wire_types == kArray;
    Form& holder = in_place ? form : AddSpread(form);
    holder.rest = SlotFor(contents.rest);
    if (holder.kind == Kind::kPairs) holder.key = SlotFor({.options = {contents.names}}, kString);
  }

  // A field for the properties or items that the form's other fields do not cover.
  Form& AddSpread(Form& form) {
    const bool is_tuple = form.kind == Kind::kTuple;
    Form& holder = NewForm(is_tuple ? Kind::kArray : Kind::kPairs, form.types);
    holder.description = is_tuple ? "Any further items." : "Any other properties, each key once.";
    Field field = {
        .name = is_tuple ? "further_items" : "other_properties", .slot = {&holder}, .spread = true};
    while (form.FindField(field.name) != nullptr) field.name += '_';
    AddField(std::move(field), form);
    return holder;
  }

  static void AddField(Field field, Form& form) {
    form.field_index.emplace(field.name, form.fields.size());
    form.fields.push_back(std::move(field));
  }

  void MarkChangedForms() {
    absl::flat_hash_map<const Form*, std::vector<Form*>> users;
    std::vector<Form*> changed;
    for (Form& form : adaptation_.plan.forms) {
      form.ForEachSlot([&](const Slot& slot) { users[slot.form].push_back(&form); });
      const bool drops = std::ranges::any_of(
          form.fields, [](const Field& field) { return field.absent.exists(); });
      if (form.kind == Kind::kText || form.kind == Kind::kTuple || form.kind == Kind::kPairs ||
          form.any_case || drops) {
        changed.push_back(&form);
      }
    }
    while (!changed.empty()) {
      Form* form = changed.back();
      changed.pop_back();
      if (!std::exchange(form->as_is, false)) continue;
      changed.insert(changed.end(), users[form].begin(), users[form].end());
    }
  }

  // False once planning has failed.
  bool Spend(size_t steps) {
    budget_ -= static_cast<int64_t>(steps);
    if (budget_ < 0) Fail("it is too large");
    return adaptation_.obstacle.empty();
  }

  void Fail(std::string_view why) {
    if (adaptation_.obstacle.empty()) adaptation_.obstacle = why;
  }

  using Key = std::pair<std::vector<const void*>, std::string>;

  const AdaptOptions options_;
  const Rules& rules_;
  Adaptation& adaptation_;
  int64_t budget_ = kMaxSteps;
  Notes notes_;
  absl::flat_hash_map<Key, const Form*> forms_;
  std::deque<std::pair<Form*, Contents>> unfilled_;
};

}  // namespace

void MakePlan(const Node& root, AdaptOptions options, Adaptation& adaptation) {
  Planner(options, adaptation).Run(root);
}

}  // namespace tenon::shape
