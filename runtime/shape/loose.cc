// The dialect kLoose: the caller's schema in draft 2020-12, less what some provider refuses even
// when it does not enforce the schema.

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/shape/adapt.h"
#include "runtime/shape/definitions.h"
#include "runtime/shape/terms.h"

namespace tenon::shape {
namespace {

using schema::Node;
using Edge = std::pair<const Node*, const Node*>;

bool HasChoice(const Node& node) {
  return !node.any_of.empty() || !node.one_of.empty() || node.negated != nullptr ||
         node.enumeration.exists() || node.constant.exists() || node.dynamic_ref != nullptr;
}

// Past any nodes that only refer to another.
const Node& Referent(const Node& start) {
  const Node* node = &start;
  while (!node->constrained && !HasChoice(*node) && node->condition == nullptr &&
         node->all_of.size() + (node->ref != nullptr ? 1 : 0) == 1) {
    const Node* next = node->ref != nullptr ? node->ref : node->all_of[0];
    if ((next->types & ~node->types) != 0) break;
    node = next;
  }
  return *node;
}

// Gemini refuses a schema that recurs other than through an optional property. This finds the
// required properties to present as optional, and the references to leave out where a cycle has no
// property.
class Cycles {
 public:
  explicit Cycles(const schema::Schema& schema) {
    Visit(schema.root(), 0);
    for (const Node& node : schema.nodes()) Visit(node, 0);
  }

  bool Relaxed(const Node& object, const Node& property) const {
    return relaxed_.contains({&object, &property});
  }
  bool Cut(const Node& from, const Node& to) const { return cut_.contains({&from, &to}); }
  bool ChangesSchema() const { return !relaxed_.empty() || !cut_.empty(); }

 private:
  enum State : uint8_t { kNew, kOpen, kDone };
  static constexpr int kMaxDepth = 500;

  // The subschemas besides those of properties.
  static Nodes Inner(const Node& node) {
    Nodes inner = node.InnerSchemas();
    std::erase_if(inner, [](const Node* child) {
      return child->steps_from_parent.starts_with("/properties/");
    });
    std::ranges::copy(node.InPlaceSchemas(), std::back_inserter(inner));
    return inner;
  }

  void Visit(const Node& node, int depth) {
    if (states_[&node] != kNew) return;
    states_[&node] = kOpen;
    for (const Node* inner : Inner(node)) {
      if (states_[inner] == kOpen || depth > kMaxDepth) {
        cut_.insert({&node, inner});
      } else {
        Visit(*inner, depth + 1);
      }
    }
    for (const schema::Property& property : node.properties) {
      if (!property.required) continue;
      if (depth > kMaxDepth || LeadsBack(*property.node)) {
        relaxed_.insert({&node, property.node});
      } else {
        Visit(*property.node, depth + 1);
      }
    }
    states_[&node] = kDone;
  }

  bool LeadsBack(const Node& start) {
    absl::flat_hash_set<const Node*> seen;
    for (Nodes pending = {&start}; !pending.empty();) {
      const Node* node = pending.back();
      pending.pop_back();
      if (states_[node] == kOpen) return true;
      if (states_[node] == kDone || !seen.insert(node).second) continue;
      for (const Node* inner : Inner(*node)) pending.push_back(inner);
    }
    return false;
  }

  absl::flat_hash_map<const Node*, State> states_;
  absl::flat_hash_set<Edge> relaxed_;
  absl::flat_hash_set<Edge> cut_;
};

class LooseWriter {
 public:
  LooseWriter(const schema::Schema& schema, std::string& text) : cycles_(schema), out_(text) {
    for (const Node& node : schema.nodes()) targets_.insert({node.ref, node.dynamic_ref});
  }

  void Write(const Node& root, const std::string& wrapper) {
    out_.BeginObject().Key("type").String("object");
    if (wrapper.empty()) {
      top_ = &Referent(root);
      std::vector<Term> terms = TermsOf(*top_, arena_);
      std::erase_if(terms, [](const Term& term) { return term.name == "type"; });
      if (top_ != &root) Describe(root.description, terms);
      if (top_->properties.empty()) out_.Key("properties").Raw("{}");
      Keywords(*top_, std::move(terms));
    } else {
      out_.Key("properties").BeginObject().Key(wrapper);
      Schema(root);
      out_.EndObject().Key("required").BeginArray().String(wrapper).EndArray();
      out_.Key("additionalProperties").Bool(false);
    }
    definitions_.WriteAll(out_, [this](const Node& node) { InPlace(node); });
    out_.EndObject();
  }

 private:
  void Schema(const Node& node) {
    if (!targets_.contains(&node)) return InPlace(node);
    out_.BeginObject().Key("$ref");
    out_.String(&node == top_ ? "#" : definitions_.RefTo(node, &node)).EndObject();
  }

  void InPlace(const Node& node) {
    if (node.rejects_all()) {
      out_.Bool(false);
      return;
    }
    std::vector<Term> terms = TermsOf(node, arena_);
    if (terms.size() == 1 && terms[0].name == "$ref")
      return Child(node, *terms[0].children[0].node);
    out_.BeginObject();
    Keywords(node, std::move(terms));
    out_.EndObject();
  }

  void Child(const Node& parent, const Node& child) {
    if (!cycles_.Cut(parent, child)) return Schema(child);
    out_.Raw(R"({"description":"Nested: the same kind of value as the one around it."})");
  }

  void Keywords(const Node& node, std::vector<Term> terms) {
    RelaxRequired(node, terms);
    // Branches that lost a requirement may overlap.
    if (cycles_.ChangesSchema() && !node.one_of.empty() && node.any_of.empty()) {
      std::ranges::find(terms, "oneOf", &Term::name)->name = "anyOf";
    }
    MoveReference(terms);
    for (const Term& term : terms) {
      out_.Key(term.name);
      WriteTermValue(term, out_, [&](const Node& child) { Child(node, child); });
    }
    // OpenAI refuses an array without `items`.
    const bool is_array = node.types != schema::kAnyType && (node.types & schema::kArray) != 0;
    if (is_array && node.items == nullptr) out_.Key("items").Raw("{}");
  }

  // Gemini refuses `$ref` beside other keywords.
  static void MoveReference(std::vector<Term>& terms) {
    const auto named = [&](std::string_view name) {
      return std::ranges::find(terms, name, &Term::name);
    };
    const auto ref = named("$ref");
    if (ref == terms.end()) return;
    if (const auto all_of = named("allOf"); all_of != terms.end()) {
      all_of->children.push_back(ref->children[0]);
      terms.erase(ref);
    } else {
      ref->name = named("anyOf") == terms.end() ? "anyOf" : "allOf";
      ref->holds = Term::Holds::kSchemaList;
    }
  }

  void RelaxRequired(const Node& node, std::vector<Term>& terms) {
    std::vector<json::Value> kept;
    std::string relaxed;
    for (const std::string_view name : node.required) {
      const schema::Property* property = node.FindProperty(name);
      if (property != nullptr && cycles_.Relaxed(node, *property->node)) {
        AddLine(relaxed, json::Quote(name) + " is required.");
      } else {
        kept.push_back(json::Value::String(name));
      }
    }
    if (relaxed.empty()) return;
    std::ranges::find(terms, "required", &Term::name)->data = arena_.Array(kept);
    Describe(relaxed, terms);
  }

  void Describe(std::string_view line, std::vector<Term>& terms) {
    if (line.empty()) return;
    auto term = std::ranges::find(terms, "description", &Term::name);
    if (term == terms.end()) term = terms.insert(term, {.name = "description"});
    std::string description(term->data.string());
    AddLine(description, line);
    term->data = arena_.String(description);
  }

  Cycles cycles_;
  json::Writer out_;
  json::Arena arena_;
  absl::flat_hash_set<const Node*> targets_;
  Definitions<Node> definitions_;
  const Node* top_ = nullptr;
};

}  // namespace

bool IsPlainObject(const Node& root) {
  const Node& node = Referent(root);
  if (HasChoice(node) || node.ref != nullptr || !node.all_of.empty()) return false;
  return node.types == schema::kObject ||
         (node.types == schema::kAnyType && (node.accepts_all() || !node.properties.empty()));
}

void WriteLoose(const schema::Schema& schema, Adaptation& adaptation) {
  LooseWriter(schema, adaptation.json).Write(schema.root(), adaptation.plan.wrapper);
}

}  // namespace tenon::shape
