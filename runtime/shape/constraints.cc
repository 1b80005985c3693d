#include "runtime/shape/constraints.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "runtime/base/text.h"
#include "runtime/json/writer.h"
#include "runtime/shape/terms.h"

namespace tenon::shape {
namespace {

using schema::Node;
using Kind = Form::Kind;

// Whether the form's structure says what the keyword does.
bool IsStructural(std::string_view keyword, const Form& form) {
  static constexpr std::string_view kKeywords[] = {"type",
                                                   "enum",
                                                   "const",
                                                   "$ref",
                                                   "allOf",
                                                   "anyOf",
                                                   "oneOf",
                                                   "properties",
                                                   "required",
                                                   "additionalProperties",
                                                   "unevaluatedProperties",
                                                   "items",
                                                   "prefixItems",
                                                   "unevaluatedItems"};
  return std::ranges::find(kKeywords, keyword) != std::end(kKeywords) ||
         (keyword == "propertyNames" && form.kind == Kind::kPairs);
}

bool CanSend(const Term& term, const Rules& rules, const Form& form) {
  return form.kind != Kind::kTuple && rules.Enforces(term.name, term.data) &&
         std::ranges::find(form.keywords, term.name, &Keyword::name) == form.keywords.end();
}

void Describe(const Node& node, const std::vector<Term>& terms, Form& form, Notes& notes) {
  if (terms.empty()) return;
  for (const Term& term : terms) notes.Add(node, term.name);
  AddLine(form.description, "Must satisfy " + SketchOf(terms).text);
}

Term ListTerm(std::string_view name, const Nodes& nodes) {
  Term term = {.name = name, .holds = Term::Holds::kSchemaList};
  for (const Node* node : nodes) term.children.push_back({{}, node});
  return term;
}

}  // namespace

void Notes::Add(const Node& node, std::string_view what) {
  constexpr size_t kMostLines = 1000;
  if (lines_.size() > kMostLines || !seen_.emplace(&node, what).second) return;
  if (lines_.size() == kMostLines) return lines_.push_back("and more, past the first 1,000");
  const std::string pointer = node.Pointer();
  lines_.push_back(absl::StrCat(pointer.empty() ? "(root)" : pointer, ": ", Absl(what)));
}

void AddConstraints(const Alternative& alternative, const Rules& rules, Form& form, Notes& notes) {
  json::Arena arena;
  for (const Node* node : alternative.nodes) {
    if (form.types != schema::kObject || !DescribesObject(*node)) continue;
    if (form.title.empty()) form.title = node->title;
    AddLine(form.description, DescriptionOf(*node));
  }
  if (form.kind == Kind::kPairs) AddLine(form.description, "A map, as a list with each key once.");
  if (form.kind == Kind::kTuple) AddLine(form.description, "An array, with its items by position.");
  if (form.types == schema::kBoolean && !form.values.empty() && !rules.boolean_enums) {
    Describe(*form.origin, {{.name = "enum", .data = arena.Array(form.values)}}, form, notes);
    form.values.clear();
  }
  for (const Node* node : alternative.nodes) {
    std::vector<Term> unsent;
    for (Term& term : TermsOf(*node, arena)) {
      if ((term.applies_to & form.types) == 0 || IsStructural(term.name, form)) continue;
      if (CanSend(term, rules, form)) {
        form.keywords.push_back({term.name, json::ToText(term.data)});
      } else {
        unsent.push_back(std::move(term));
      }
    }
    Describe(*node, unsent, form, notes);
  }
  for (const Choice& choice : alternative.choices) {
    Describe(*choice.owner, {ListTerm(choice.exactly_one ? "oneOf" : "anyOf", choice.branches())},
             form, notes);
  }
}

bool DescribeOpaque(const std::vector<Nodes>& options, Form& form, Notes& notes) {
  if (form.kind == Kind::kText) {
    const bool any = (form.types | schema::kNull) == schema::kAnyType;
    std::vector<std::string> names;
    for (const std::string_view name : schema::TypeNames(form.types)) names.emplace_back(name);
    form.description =
        absl::StrCat(any ? "Any JSON value" : "A JSON " + absl::StrJoin(names, " or "),
                     ", written as JSON text inside this string.");
  }
  std::vector<std::string> sketches;
  bool complete = true;
  for (Nodes nodes : options) {
    std::erase_if(nodes,
                  [](const Node* node) { return !node->constrained && !node->has_applicators; });
    if (nodes.empty()) return true;
    for (const Node* node : nodes) notes.Add(*node, "the whole subschema");
    json::Arena arena;
    std::vector<Term> terms = {ListTerm("allOf", nodes)};
    if (nodes.size() == 1) terms = TermsOf(*nodes[0], arena);
    std::erase_if(terms,
                  [](const Term& term) { return term.applies_to == 0 && term.children.empty(); });
    Sketch sketch = SketchOf(terms);
    complete &= sketch.complete;
    sketches.push_back(std::move(sketch.text));
  }
  AddLine(form.description, "Must satisfy " + absl::StrJoin(sketches, " or "));
  return complete;
}

}  // namespace tenon::shape
