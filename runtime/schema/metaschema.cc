#include "runtime/schema/metaschema.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "runtime/base/text.h"
#include "runtime/json/writer.h"
#include "runtime/schema/keywords.h"

namespace tenon::schema {
namespace {

constexpr std::pair<std::string_view, Draft> kDialects[] = {
    {"json-schema.org/draft-04/schema", Draft::k4},
    {"json-schema.org/draft-06/schema", Draft::k6},
    {"json-schema.org/draft-07/schema", Draft::k7},
    {"json-schema.org/draft/2019-09/schema", Draft::k2019},
    {"json-schema.org/draft/2020-12/schema", Draft::k2020},
    {"json-schema.org/schema", Draft::k2020},
    {"spec.openapis.org/oas/3.1/dialect/base", Draft::k2020},
};

constexpr std::string_view kSelf = R"({"$ref":"#"})";
constexpr std::string_view kCount = R"({"type":"integer","minimum":0})";
constexpr std::string_view kNames =
    R"({"type":"array","items":{"type":"string"},"uniqueItems":true})";
constexpr std::string_view kSchemas = R"({"type":"array","items":{"$ref":"#"},"minItems":1})";
constexpr std::string_view kTypeName =
    R"({"enum":["object","array","string","number","integer","boolean","null"]})";

constexpr std::pair<std::string_view, std::string_view> kDefinitions[] = {
    {"schemaArray", kSchemas},
    {"stringArray", kNames},
    {"simpleTypes", kTypeName},
    {"positiveInteger", kCount},
    {"nonNegativeInteger", kCount},
    {"positiveIntegerDefault0", kCount},
    {"nonNegativeIntegerDefault0", kCount}};

std::string AnyOf(std::string_view a, std::string_view b) {
  return absl::StrCat(R"({"anyOf":[)", Absl(a), ",", Absl(b), "]}");
}

std::string MapOf(std::string_view entry) {
  return absl::StrCat(R"({"type":"object","additionalProperties":)", Absl(entry), "}");
}

std::string SchemaOf(const Keyword& keyword, Draft draft) {
  switch (keyword.form) {
    case Form::kAnything:
      return "{}";
    case Form::kText:
      return R"({"type":"string"})";
    case Form::kFlag:
      return R"({"type":"boolean"})";
    case Form::kDecimalOrFlag:
      return draft == Draft::k4 ? R"({"type":"boolean"})" : R"({"type":"number"})";
    case Form::kDecimal:
      return R"({"type":"number"})";
    case Form::kPositive:
      return R"({"type":"number","exclusiveMinimum":0})";
    case Form::kCount:
      return std::string(kCount);
    case Form::kList:
      return R"({"type":"array"})";
    case Form::kNames:
      return std::string(kNames);
    case Form::kTypeNames:
      return AnyOf(kTypeName, absl::StrCat(R"({"type":"array","minItems":1,"uniqueItems":true,)",
                                           R"("items":)", Absl(kTypeName), "}"));
    case Form::kSchema:
      return keyword.name.starts_with("additional") ? AnyOf(R"({"type":"boolean"})", kSelf)
                                                    : std::string(kSelf);
    case Form::kSchemaList:
      return std::string(kSchemas);
    case Form::kSchemaOrList:
      return draft == Draft::k2020 ? std::string(kSelf) : AnyOf(kSelf, kSchemas);
    case Form::kSchemaMap:
      return MapOf(kSelf);
    case Form::kNamesMap:
      return MapOf(kNames);
    case Form::kSchemaOrNamesMap:
      return MapOf(AnyOf(kSelf, kNames));
  }
  return "{}";
}

}  // namespace

std::optional<Draft> DraftNamed(std::string_view uri) {
  absl::string_view name = absl::StripSuffix(Absl(uri), "#");
  name = absl::StripPrefix(absl::StripPrefix(name, "https://"), "http://");
  for (const auto& [known, draft] : kDialects) {
    if (known == Std(name)) return draft;
  }
  return std::nullopt;
}

std::string Metaschema(std::string_view uri) {
  const std::optional<Draft> draft = DraftNamed(uri);
  if (!draft) return "";
  std::string text;
  json::Writer out(text);
  out.BeginObject().Key("$schema").String("https://json-schema.org/draft/2020-12/schema");
  out.Key("type").Raw(*draft == Draft::k4 ? R"("object")" : R"(["object","boolean"])");
  out.Key("definitions").BeginObject();
  for (const auto& [name, definition] : kDefinitions) out.Key(name).Raw(definition);
  out.EndObject().Key("properties").BeginObject();
  for (const Keyword& keyword : Keywords()) {
    if (keyword.since <= *draft) out.Key(keyword.name).Raw(SchemaOf(keyword, *draft));
  }
  out.EndObject().EndObject();
  return text;
}

}  // namespace tenon::schema
