#include "runtime/shape/adapt.h"

#include "absl/container/flat_hash_set.h"
#include "runtime/json/writer.h"
#include "runtime/shape/alternatives.h"

namespace tenon::shape {
namespace {

// A name that the caller's root does not declare, so that an answer without the wrapper is not
// mistaken for one with it.
std::string WrapperName(const schema::Node& root) {
  absl::flat_hash_set<std::string_view> declared;
  for (const schema::Node* node : MayApply({&root})) {
    for (const schema::Property& property : node->properties) declared.insert(property.name);
  }
  std::string name = "value";
  while (declared.contains(name)) name += '_';
  return name;
}

void AdaptStrictly(const schema::Node& root, AdaptOptions options, Adaptation& adaptation) {
  MakePlan(root, options, adaptation);
  if (!adaptation.obstacle.empty()) return;
  if (adaptation.plan.root.form->kind != Form::Kind::kObject) {
    const Form& form = *adaptation.plan.root.form;
    const bool free_object = form.kind == Form::Kind::kFree && form.types == schema::kObject;
    if (!free_object) adaptation.plan.wrapper = WrapperName(root);
  }
  CheckStructure(options.dialect, adaptation);
  if (adaptation.obstacle.empty()) CheckReversible(adaptation);
  if (!adaptation.obstacle.empty()) return;
  CheckSize(options.dialect, WritePlan(options.dialect, adaptation), adaptation);
}

}  // namespace

Adaptation Adapt(const schema::Schema& schema, AdaptOptions options) {
  const schema::Node& root = schema.root();
  Adaptation adaptation;
  if (options.dialect != Dialect::kPlain && options.dialect != Dialect::kLoose) {
    AdaptStrictly(root, options, adaptation);
    if (adaptation.obstacle.empty()) return adaptation;
    return {.obstacle = std::move(adaptation.obstacle)};
  }
  adaptation.plan.root = {.form = &adaptation.plan.forms.emplace_back(), .nodes = {&root}};
  if (options.dialect == Dialect::kPlain) {
    adaptation.json = json::ToText(root.source);
  } else {
    if (!IsPlainObject(root)) adaptation.plan.wrapper = WrapperName(root);
    WriteLoose(schema, adaptation);
  }
  return adaptation;
}

}  // namespace tenon::shape
