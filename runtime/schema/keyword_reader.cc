#include "runtime/schema/keyword_reader.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"
#include "runtime/json/number.h"
#include "runtime/json/pointer.h"
#include "runtime/schema/wording.h"

namespace tenon::schema {
namespace {

// Division takes time in proportion to the divisor's length.
constexpr size_t kMaxDivisorDigits = 100;

bool IsNames(json::Value value) {
  return value.is_array() && std::ranges::all_of(value.items(), &json::Value::is_string);
}

bool IsMapOf(json::Value value, bool (*is_entry)(json::Value)) {
  return value.is_object() && std::ranges::all_of(value.members(), is_entry, &json::Member::value);
}

// What the value should have been; null if it has the form. Subschemas report their own faults.
const char* Expected(Form form, json::Value value) {
  const auto unless = [](bool fine, const char* expected) { return fine ? nullptr : expected; };
  const auto sign = [value] { return json::CompareNumbers(value.digits(), "0"); };
  switch (form) {
    case Form::kText:
      return unless(value.is_string(), "a string");
    case Form::kFlag:
      return unless(value.is_bool(), "true or false");
    case Form::kDecimal:
      return unless(value.is_number(), "a number");
    case Form::kDecimalOrFlag:
      return unless(value.is_number() || value.is_bool(), "a number");
    case Form::kPositive:
      return unless(value.is_number() && sign() > 0 && value.digits().size() <= kMaxDivisorDigits,
                    "a number greater than 0, of at most 100 digits");
    case Form::kCount:
      return unless(TypeOf(value) == kInteger && sign() >= 0, "an integer, 0 or greater");
    case Form::kList:
      return unless(value.is_array(), "an array");
    case Form::kNames:
      return unless(IsNames(value), "an array of property names");
    case Form::kTypeNames:
      return unless(value.is_string() || (IsNames(value) && !value.items().empty()),
                    R"(a type's name or an array of them, each a string, as in "null")");
    case Form::kSchemaList:
      return unless(!value.items().empty(), "an array of at least one schema");
    case Form::kSchemaMap:
      return unless(value.is_object(), "an object whose values are schemas");
    case Form::kNamesMap:
      return unless(IsMapOf(value, IsNames), "an object whose values are arrays of property names");
    case Form::kSchemaOrNamesMap:
      return unless(IsMapOf(value, [](json::Value v) { return !v.is_array() || IsNames(v); }),
                    "an object whose values are schemas or arrays of property names");
    default:
      return nullptr;
  }
}

}  // namespace

void KeywordReader::Read(bool only_reference) {
  const Keyword* keyword = FindKeyword(key);
  if (!keyword) return RejectUnknownKey();
  if (keyword->role > Role::kDefinitions) {
    if (only_reference && key != "$ref") return;
    if (keyword->role == Role::kValidation && !resource.validates) return;
    if (resource.draft < keyword->since) {
      if (compiler.lenient()) return;
      return Complain(absl::StrCat(Quoted(key), " has no effect in the draft that `$schema` names",
                                   "; name a later draft, or leave `$schema` out"));
    }
  }
  if (const char* expected = Expected(keyword->form, value)) {
    if (keyword->role <= Role::kDefinitions && compiler.lenient()) return;
    return Complain(absl::StrCat(Quoted(key), " must be ", expected));
  }
  if (keyword->read) keyword->read(*this);
}

void KeywordReader::RejectUnknownKey() {
  if (compiler.lenient() || key.starts_with("x-") || compiler.has_enough_problems()) return;
  std::vector<std::string_view> names;
  for (const Keyword& keyword : Keywords()) names.push_back(keyword.name);
  Complain(absl::StrCat("unknown key ", Quoted(key), DidYouMean(key, names)));
}

uint32_t KeywordReader::Count() const {
  const std::string plain = json::PlainInteger(value.digits()).value_or("");
  return std::min<int64_t>(json::Value::Number(plain).integer(kUnbounded), kUnbounded);
}

const Node* KeywordReader::Subschema(const json::Member& member) {
  std::string steps = Steps();
  json::AppendToPointer(steps, member.key);
  return compiler.Add(member.value, &node, std::move(steps), &resource);
}

std::vector<const Node*> KeywordReader::Subschemas() {
  std::vector<const Node*> nodes;
  nodes.reserve(value.items().size());
  for (const json::Value& item : value.items()) {
    std::string steps = Steps();
    json::AppendToPointer(steps, nodes.size());
    nodes.push_back(compiler.Add(item, &node, std::move(steps), &resource));
  }
  return nodes;
}

Types KeywordReader::TypeSet() {
  Types types = 0;
  for (const json::Value name : value.is_array() ? value.items() : std::span(&value, 1)) {
    const Types named = TypesNamed(name.string());
    if (!named) Complain(UnknownType(name.string()));
    types |= named;
  }
  return types;
}

const Pattern* KeywordReader::PatternOf(std::string_view source) {
  const absl::StatusOr<const Pattern*> pattern = compiler.PatternFor(source);
  if (pattern.ok()) return *pattern;
  Complain(absl::StrCat(Quoted(source),
                        " is not a usable regular expression: ", pattern.status().message()));
  return nullptr;
}

std::string KeywordReader::Steps() const {
  std::string steps;
  json::AppendToPointer(steps, key);
  return steps;
}

}  // namespace tenon::schema
