#include "runtime/shape/typed.h"

#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"
#include "runtime/json/document.h"
#include "runtime/json/pointer.h"
#include "runtime/json/writer.h"
#include "runtime/schema/schema.h"
#include "runtime/schema/wording.h"

namespace tenon::shape {
namespace {

class TypedWriter {
 public:
  TypedWriter(std::string& text, std::vector<schema::Problem>& problems)
      : out_(text), problems_(problems) {}

  // `step` leads from the parent to `typed`.
  void Write(const v1::Schema& typed, std::string_view step) {
    at_ += step;
    out_.BeginObject();
    switch (typed.type_case()) {
      case v1::Schema::kString:
        String(typed.string());
        break;
      case v1::Schema::kNumber:
        Number("number", typed.number());
        break;
      case v1::Schema::kInteger:
        Number("integer", typed.integer());
        break;
      case v1::Schema::kBoolean:
        Text("type", "boolean");
        List("enum", typed.boolean().enum_(), [&](bool value) { out_.Bool(value); });
        break;
      case v1::Schema::kNull:
        Text("type", "null");
        break;
      case v1::Schema::kArray:
        Text("type", "array");
        out_.Key("items");
        Write(typed.array().items(), "/items");
        break;
      case v1::Schema::kObject:
        Object(typed.object());
        break;
      case v1::Schema::kAnyOf:
        out_.Key("anyOf").BeginArray();
        for (int i = 0; i < typed.any_of().schemas_size(); ++i) {
          Write(typed.any_of().schemas(i), absl::StrCat("/anyOf/", i));
        }
        out_.EndArray();
        break;
      case v1::Schema::TYPE_NOT_SET:
        Complain("", "the schema has no type");
    }
    Text("description", typed.description());
    Json("default", typed.default_json());
    out_.EndObject();
    at_.resize(at_.size() - step.size());
  }

 private:
  void Complain(std::string_view step, std::string message) {
    if (problems_.size() == schema::kMaxProblems) return;
    std::string pointer(Head(at_, schema::kLongestSchemaPointer));
    pointer += Head(step, schema::kLongestSchemaPointer - pointer.size());
    problems_.push_back({std::move(pointer), std::move(message)});
  }

  void String(const v1::StringSchema& string) {
    Text("type", "string");
    List("enum", string.enum_(), [&](const std::string& value) { out_.String(value); });
    Text("pattern", string.pattern());
    Text("format", string.format());
    Text("contentMediaType", string.content_media_type());
  }

  void Number(std::string_view type, const v1::NumberSchema& number) {
    Text("type", type);
    List("enum", number.enum_json(), [&](const std::string& text) { Parsed(text, "/enum"); });
    Json("minimum", number.minimum_json());
    Json("maximum", number.maximum_json());
  }

  void Object(const v1::ObjectSchema& object) {
    Text("type", "object");
    absl::flat_hash_set<std::string_view> names;
    std::vector<std::string_view> required;
    out_.Key("properties").BeginObject();
    for (const v1::Property& property : object.properties()) {
      std::string inner = "/properties";
      json::AppendToPointer(inner, property.name());
      if (!names.insert(property.name()).second) Complain(inner, "the property is declared twice");
      if (property.required()) required.push_back(property.name());
      out_.Key(property.name());
      Write(property.schema(), inner);
    }
    out_.EndObject();
    List("required", required, [&](std::string_view name) { out_.String(name); });
    if (object.has_additional_properties()) {
      out_.Key("additionalProperties").Bool(object.additional_properties());
    } else if (object.has_additional_properties_schema()) {
      out_.Key("additionalProperties");
      Write(object.additional_properties_schema(), "/additionalProperties");
    }
  }

  // These three leave out a keyword whose field is empty.
  void Text(std::string_view keyword, std::string_view text) {
    if (!text.empty()) out_.Key(keyword).String(text);
  }
  void Json(const char* keyword, const std::string& text) {
    if (text.empty()) return;
    out_.Key(keyword);
    Parsed(text, absl::StrCat("/", keyword));
  }
  template <typename Values, typename WriteOne>
  void List(std::string_view keyword, const Values& values, WriteOne write) {
    if (values.empty()) return;
    out_.Key(keyword).BeginArray();
    for (const auto& value : values) write(value);
    out_.EndArray();
  }

  void Parsed(const std::string& text, std::string_view step) {
    json::Document document;
    if (const absl::Status status = document.Parse(text); !status.ok()) {
      Complain(step, absl::StrCat("must be JSON text: ", status.message()));
    }
    out_.Write(document.root());
  }

  json::Writer out_;
  std::vector<schema::Problem>& problems_;
  // The pointer of the subschema being written.
  std::string at_;
};

}  // namespace

std::string TypedToJson(const v1::Schema& typed, std::vector<schema::Problem>& problems) {
  std::string text;
  TypedWriter(text, problems).Write(typed, "");
  return text;
}

}  // namespace tenon::shape
