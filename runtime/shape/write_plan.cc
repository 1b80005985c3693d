// Writes a Plan as the JSON Schema that the provider gets.

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "runtime/json/writer.h"
#include "runtime/shape/adapt.h"
#include "runtime/shape/definitions.h"
#include "runtime/shape/rules.h"
#include "runtime/shape/terms.h"

namespace tenon::shape {
namespace {

using Kind = Form::Kind;

size_t BytesOf(const std::vector<json::Value>& values) {
  size_t bytes = 0;
  for (const json::Value value : values) bytes += value.string().size() + value.digits().size();
  return bytes;
}

// Whether a form that is used twice is better defined once. Every cycle has such a form.
bool WorthSharing(const Form& form) {
  if (form.kind == Kind::kUnion) return form.branches.size() > 3;
  if (!form.fields.empty() || form.rest.form != nullptr || form.values.size() > 8) return true;
  size_t bytes = form.description.size() + BytesOf(form.values);
  for (const Keyword& keyword : form.keywords) bytes += keyword.json.size();
  return bytes > 200;
}

class PlanWriter {
 public:
  PlanWriter(const Rules& rules, std::string& text) : rules_(rules), out_(text) {}

  WireSize Write(const Plan& plan) && {
    CountUses(plan.root);
    out_.BeginObject();
    if (plan.wrapper.empty()) {
      top_ = plan.root.form;
      Keywords(*top_, plan.root);
    } else {
      ObjectOf({{plan.wrapper, &plan.root}});
    }
    definitions_.WriteAll(out_, [this](const Form& form) {
      out_.BeginObject();
      Keywords(form, {});
      out_.EndObject();
    });
    out_.EndObject();
    size_.name_and_value_bytes += definitions_.name_bytes();
    return size_;
  }

 private:
  void CountUses(const Slot& slot) {
    if (WorthSharing(*slot.form) && ++uses_[slot.form] > 1) return;
    slot.form->ForEachSlot([this](const Slot& inner) { CountUses(inner); });
  }
  bool IsShared(const Form& form) { return uses_[&form] > 1; }

  void Schema(const Slot& slot) {
    const bool shared = IsShared(*slot.form);
    if (shared && !slot.description.empty() && !rules_.description_beside_ref)
      return AnyOf(slot, {});
    out_.BeginObject();
    if (shared) {
      Reference(*slot.form);
      Annotate({}, slot.description);
    } else {
      Keywords(*slot.form, slot);
    }
    out_.EndObject();
  }

  // The slot's form, or else `absent` if there is one.
  void AnyOf(const Slot& slot, json::Value absent) {
    const Form& form = *slot.form;
    out_.BeginObject().Key("anyOf").BeginArray();
    if (IsShared(form)) {
      Schema({&form});
    } else if (form.kind == Kind::kUnion) {
      for (const Slot& branch : form.branches) Schema(branch);
    } else {
      Schema(slot);
    }
    if (absent.exists()) Absent(absent);
    out_.EndArray();
    if (IsShared(form) || form.kind == Kind::kUnion) Annotate(slot.title, slot.description);
    out_.EndObject();
  }

  void Absent(json::Value marker) {
    out_.BeginObject();
    Type(schema::TypeOf(marker));
    if (!marker.is_null()) {
      Enum({marker});
      Annotate({}, "Leaves this out, which differs from null.");
    }
    out_.EndObject();
  }

  void Reference(const Form& form) {
    out_.Key("$ref").String(&form == top_ ? "#" : definitions_.RefTo(form, form.origin));
  }

  // The methods below write into an open schema object.

  void Keywords(const Form& form, const Slot& slot) {
    if (form.kind != Kind::kUnion) Type(form.wire_types);
    std::string description = slot.description;
    AddLine(description, form.description);
    Annotate(slot.title.empty() ? form.title : slot.title, description);
    switch (form.kind) {
      case Kind::kScalar:
      case Kind::kText:
        if (!form.values.empty()) Enum(form.values);
        break;
      case Kind::kFree:
      case Kind::kArray:
        Items(form);
        break;
      case Kind::kObject:
      case Kind::kTuple:
        Properties(form);
        break;
      case Kind::kPairs:
        out_.Key("items").BeginObject();
        ObjectOf({{kPairKey, &form.key}, {kPairValue, &form.rest}});
        out_.EndObject();
        break;
      case Kind::kUnion:
        out_.Key("anyOf").BeginArray();
        for (const Slot& branch : form.branches) Schema(branch);
        out_.EndArray();
        break;
    }
    for (const Keyword& keyword : form.keywords) out_.Key(keyword.name).Raw(keyword.json);
  }

  void Type(schema::Types types) {
    if ((types | schema::kNull) == schema::kAnyType) return;
    // No dialect can say that nothing fits. Whatever comes is refused on reading.
    const std::vector<std::string_view> names =
        schema::TypeNames(types == 0 ? schema::kNull : types);
    out_.Key("type");
    if (names.size() > 1) out_.BeginArray();
    for (const std::string_view name : names) out_.String(name);
    if (names.size() > 1) out_.EndArray();
  }

  void Annotate(std::string_view title, std::string_view description) {
    if (!title.empty()) out_.Key("title").String(title);
    if (!description.empty()) out_.Key("description").String(description);
  }

  void Enum(const std::vector<json::Value>& values) {
    out_.Key("enum").Write(json::Value::Array(values));
    const size_t bytes = BytesOf(values);
    size_.enum_values += values.size();
    size_.name_and_value_bytes += bytes;
    if (values.size() > 250) size_.long_enum_bytes = std::max(size_.long_enum_bytes, bytes);
  }

  void Items(const Form& form) {
    if (!form.fields.empty()) {
      out_.Key("prefixItems").BeginArray();
      for (const Field& field : form.fields) Schema(field.slot);
      out_.EndArray();
    }
    if (form.rest.form != nullptr) {
      out_.Key("items");
      Schema(form.rest);
    } else if ((form.types & (schema::kArray | schema::kString)) == schema::kArray) {
      out_.Key("items").Raw("{}");
    }
  }

  void Properties(const Form& form) {
    out_.Key("properties").BeginObject();
    for (const Field& field : form.fields) {
      Name(field.name);
      field.absent.exists() ? AnyOf(field.slot, field.absent) : Schema(field.slot);
    }
    out_.EndObject().Key("required").BeginArray();
    for (const Field& field : form.fields) {
      if (field.required_on_wire()) out_.String(field.name);
    }
    out_.EndArray();
    if (form.rest.form != nullptr) {
      out_.Key("additionalProperties");
      Schema(form.rest);
    } else if (form.closed) {
      out_.Key("additionalProperties").Bool(false);
    }
  }

  // An object of Tenon's own, with exactly these properties.
  void ObjectOf(std::initializer_list<std::pair<std::string_view, const Slot*>> properties) {
    out_.Key("type").String("object").Key("properties").BeginObject();
    for (const auto& [name, slot] : properties) {
      Name(name);
      Schema(*slot);
    }
    out_.EndObject().Key("required").BeginArray();
    for (const auto& [name, slot] : properties) out_.String(name);
    out_.EndArray().Key("additionalProperties").Bool(false);
  }

  void Name(std::string_view name) {
    out_.Key(name);
    ++size_.properties;
    size_.name_and_value_bytes += name.size();
  }

  const Rules& rules_;
  json::Writer out_;
  absl::flat_hash_map<const Form*, int> uses_;
  Definitions<Form> definitions_;
  const Form* top_ = nullptr;
  WireSize size_;
};

}  // namespace

WireSize WritePlan(Dialect dialect, Adaptation& adaptation) {
  return PlanWriter(RulesOf(dialect), adaptation.json).Write(adaptation.plan);
}

}  // namespace tenon::shape
