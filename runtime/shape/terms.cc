#include "runtime/shape/terms.h"

#include <algorithm>

#include "runtime/base/text.h"
#include "runtime/schema/pattern.h"

namespace tenon::shape {
namespace {

using json::Value;
using schema::Node;
using schema::Types;

class TermList {
 public:
  TermList(const Node& node, json::Arena& arena) : node_(node), arena_(arena) {}

  std::vector<Term> Take() && {
    Type();
    Annotations();
    Scalars();
    Arrays();
    Objects();
    Applicators();
    return std::move(terms_);
  }

 private:
  void Type() {
    applies_to_ = schema::kAnyType;
    if (node_.types != schema::kAnyType) {
      const Value names = Strings(schema::TypeNames(node_.types));
      Data("type", names.items().size() == 1 ? names.items()[0] : names);
    }
    Data("const", node_.constant);
    Data("enum", node_.enumeration);
  }

  void Annotations() {
    applies_to_ = 0;
    Text("title", node_.title);
    Text("description", node_.description);
    Data("default", node_.default_value);
    if (node_.source["examples"].is_array()) Data("examples", node_.source["examples"]);
    for (const char* name : {"contentMediaType", "contentEncoding"}) {
      Text(name, node_.source[name].string());
    }
    if (node_.format == nullptr) Text("format", node_.format_name);
  }

  void Scalars() {
    applies_to_ = schema::kString;
    if (node_.format != nullptr) Text("format", node_.format_name);
    if (node_.pattern != nullptr) Text("pattern", node_.pattern->source());
    Bounds("minLength", "maxLength", node_.length);
    applies_to_ = schema::kNumber;
    Data("minimum", node_.minimum);
    Data("exclusiveMinimum", node_.exclusive_minimum);
    Data("maximum", node_.maximum);
    Data("exclusiveMaximum", node_.exclusive_maximum);
    Data("multipleOf", node_.multiple_of);
  }

  void Arrays() {
    applies_to_ = schema::kArray;
    List("prefixItems", node_.prefix_items);
    One("items", node_.items);
    One("unevaluatedItems", node_.unevaluated_items);
    Bounds("minItems", "maxItems", node_.item_count);
    if (node_.unique_items) Data("uniqueItems", Value::Bool(true));
    One("contains", node_.contains);
    if (node_.contains != nullptr) Bounds("minContains", "maxContains", node_.contains_count, 1);
  }

  void Objects() {
    applies_to_ = schema::kObject;
    std::vector<Term::Child> properties;
    std::vector<Term::Child> patterns;
    std::vector<Term::Child> dependents;
    std::vector<json::Member> needed;
    for (const auto& property : node_.properties)
      properties.push_back({property.name, property.node});
    for (const auto& [pattern, node] : node_.pattern_properties) {
      patterns.push_back({pattern->source(), node});
    }
    for (const auto& [name, required, node] : node_.dependencies) {
      if (node != nullptr) dependents.push_back({name, node});
      if (!required.empty()) needed.push_back({name, Strings(required)});
    }
    Add("properties", Term::Holds::kSchemaMap, std::move(properties));
    if (!node_.required.empty()) Data("required", Strings(node_.required));
    Add("patternProperties", Term::Holds::kSchemaMap, std::move(patterns));
    One("additionalProperties", node_.additional_properties);
    One("unevaluatedProperties", node_.unevaluated_properties);
    One("propertyNames", node_.property_names);
    Bounds("minProperties", "maxProperties", node_.property_count);
    if (!needed.empty()) Data("dependentRequired", arena_.Object(needed));
    Add("dependentSchemas", Term::Holds::kSchemaMap, std::move(dependents));
  }

  void Applicators() {
    applies_to_ = schema::kAnyType;
    One("$ref", node_.ref != nullptr ? node_.ref : node_.dynamic_ref);
    List("allOf", node_.all_of);
    List("anyOf", node_.any_of);
    List("oneOf", node_.one_of);
    One("not", node_.negated);
    One("if", node_.condition);
    One("then", node_.then);
    One("else", node_.otherwise);
  }

  void Data(std::string_view name, Value data) {
    if (data.exists()) terms_.push_back({.name = name, .applies_to = applies_to_, .data = data});
  }
  void Text(std::string_view name, std::string_view text) {
    if (!text.empty()) Data(name, Value::String(text));
  }
  void Bounds(std::string_view min, std::string_view max, schema::Count count, uint32_t least = 0) {
    if (count.min != least) Data(min, arena_.Number(std::to_string(count.min)));
    if (count.max != schema::kUnbounded) Data(max, arena_.Number(std::to_string(count.max)));
  }
  void One(std::string_view name, const Node* node) {
    if (node != nullptr) Add(name, Term::Holds::kSchema, {{{}, node}});
  }
  void List(std::string_view name, const std::vector<const Node*>& nodes) {
    std::vector<Term::Child> children;
    for (const Node* node : nodes) children.push_back({{}, node});
    Add(name, Term::Holds::kSchemaList, std::move(children));
  }
  void Add(std::string_view name, Term::Holds holds, std::vector<Term::Child> children) {
    if (!children.empty()) terms_.push_back({name, applies_to_, holds, {}, std::move(children)});
  }
  Value Strings(const std::vector<std::string_view>& texts) {
    std::vector<Value> values;
    for (const std::string_view text : texts) values.push_back(Value::String(text));
    return arena_.Array(values);
  }

  const Node& node_;
  json::Arena& arena_;
  Types applies_to_ = 0;
  std::vector<Term> terms_;
};

class Sketcher {
 public:
  Sketch Write(std::span<const Term> terms) && {
    Object(terms);
    if (sketch_.text.size() > kMaxSketchBytes) {
      sketch_.text = std::string(Head(sketch_.text, kMaxSketchBytes)) + "...";
      sketch_.complete = false;
    }
    return std::move(sketch_);
  }

 private:
  void Object(std::span<const Term> terms) {
    if (terms.size() == 1 && terms[0].name == "$ref") return Schema(*terms[0].children[0].node);
    out_.BeginObject();
    for (const Term& term : terms) {
      // Beside other keywords, a reference is one more schema that the value must fit.
      const bool is_ref = term.name == "$ref";
      out_.Key(is_ref ? "allOf" : term.name);
      if (is_ref) out_.BeginArray();
      WriteTermValue(term, out_, [this](const Node& child) { Schema(child); });
      if (is_ref) out_.EndArray();
    }
    out_.EndObject();
  }

  void Schema(const Node& node) {
    if (node.rejects_all()) {
      out_.Bool(false);
    } else if (sketch_.text.size() > kMaxSketchBytes || open_.size() >= kMaxLevels ||
               std::ranges::find(open_, &node) != open_.end()) {
      sketch_.complete = false;
      out_.String("...");
    } else {
      open_.push_back(&node);
      Object(TermsOf(node, arena_));
      open_.pop_back();
    }
  }

  static constexpr size_t kMaxLevels = 32;

  Sketch sketch_;
  json::Writer out_{sketch_.text};
  json::Arena arena_;
  std::vector<const Node*> open_;
};

}  // namespace

std::vector<Term> TermsOf(const Node& node, json::Arena& arena) {
  return TermList(node, arena).Take();
}

void WriteTermValue(const Term& term, json::Writer& out,
                    absl::FunctionRef<void(const Node&)> write_child) {
  switch (term.holds) {
    case Term::Holds::kData:
      out.Write(term.data);
      return;
    case Term::Holds::kSchema:
      return write_child(*term.children[0].node);
    case Term::Holds::kSchemaList:
      out.BeginArray();
      for (const Term::Child& child : term.children) write_child(*child.node);
      out.EndArray();
      return;
    case Term::Holds::kSchemaMap:
      out.BeginObject();
      for (const Term::Child& child : term.children) {
        out.Key(child.key);
        write_child(*child.node);
      }
      out.EndObject();
      return;
  }
}

Sketch SketchOf(std::span<const Term> terms) { return Sketcher().Write(terms); }

void AddLine(std::string& text, std::string_view line) {
  if (line.empty()) return;
  if (!text.empty()) text += '\n';
  text += line;
}

}  // namespace tenon::shape
