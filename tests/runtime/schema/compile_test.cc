#include <gmock/gmock.h>

#include <string>

#include "absl/strings/str_cat.h"
#include "runtime/schema/schema.h"

namespace tenon::schema {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// One line for each problem.
std::string Problems(std::string_view text, Profile profile = Profile::kStandard) {
  std::vector<Problem> problems;
  const bool compiled = Schema::Compile(text, {profile}, &problems).ok();
  EXPECT_EQ(compiled, problems.empty());
  std::string lines;
  for (const auto& [pointer, message] : problems) {
    absl::StrAppend(&lines, lines.empty() ? "" : "\n", pointer, ": ", message);
  }
  return lines;
}

TEST(Compile, RejectsAnUnknownKeyWithItsPathAndTheNearestKeyword) {
  const char* schema = R"({"properties":{"a/b":{"maxLenght":3,"x-note":1}}})";
  EXPECT_EQ(Problems(schema),
            R"(/properties/a~1b/maxLenght: unknown key "maxLenght" (did you mean "maxLength"?))");
  EXPECT_EQ(Problems(schema, Profile::kLenient), "");
}

TEST(Compile, WalksOnlySchemaPositions) {
  EXPECT_EQ(Problems(R"({"properties":{"default":{},"type":{"const":{"$ref":"plain data"}},
      "properties":{"default":{"odd":1},"enum":[{"$id":5}]}}})"),
            "");
}

TEST(Compile, AcceptsWhatGeneratorsEmit) {
  EXPECT_EQ(Problems(R"({"$schema":"http://json-schema.org/draft-07/schema#","properties":{
      "slug":{"type":"string","pattern":"^(?!-)[a-z-]+$"},"parent":{"$ref":"#/properties/slug"},
      "pair":{"items":[{},{}]}},"$defs":{}})"),
            "");
  EXPECT_EQ(Problems(R"({"title":"Pet","oneOf":[{"$ref":"#/components/schemas/Cat"}],
      "discriminator":{"propertyName":"kind","mapping":{"cat":"#/components/schemas/Cat"}},
      "components":{"schemas":{"Cat":{"type":"array","nullable":true,"example":[],
      "prefixItems":[{"format":"int32","minimum":0,"exclusiveMinimum":true}]}}}})"),
            "");
  EXPECT_EQ(Problems("\uFEFF{}"), "");
}

TEST(Compile, NamesMalformedValuesInEveryProfile) {
  for (const Profile profile : {Profile::kStandard, Profile::kLenient}) {
    EXPECT_EQ(Problems(R"({"type":"strng"})", profile),
              R"(/type: unknown type "strng" (did you mean "string"?))");
    EXPECT_THAT(Problems(R"({"items":{"minLength":-1}})", profile),
                StartsWith("/items/minLength:"));
    EXPECT_THAT(Problems(R"({"required":true})", profile), HasSubstr("array of property names"));
    EXPECT_THAT(Problems(R"({"multipleOf":0})", profile), HasSubstr("greater than 0"));
    EXPECT_THAT(Problems(R"({"anyOf":[{},3]})", profile), StartsWith("/anyOf/1: a schema must be"));
    EXPECT_THAT(Problems(R"({"pattern":"(a"})", profile), HasSubstr("closing parenthesis"));
    EXPECT_THAT(Problems(R"x({"pattern":"a(?R)"})x", profile), HasSubstr("unknown kind of group"));
    EXPECT_THAT(Problems("{", profile), HasSubstr("invalid JSON"));
  }
}

TEST(Compile, RefusesAConstraintThatItsDraftWouldIgnore) {
  EXPECT_THAT(Problems(R"({"$schema":"http://json-schema.org/draft-04/schema#","const":1})"),
              HasSubstr("no effect in the draft"));
  EXPECT_THAT(Problems(R"({"$schema":"http://json-schema.org/draft-03/schema#"})"),
              HasSubstr("unknown dialect"));
}

TEST(Compile, RefusesRemoteDanglingAndLoopingReferences) {
  EXPECT_THAT(Problems(R"({"items":{"$ref":"https://example.com/a.json"}})", Profile::kLenient),
              testing::AllOf(StartsWith("/items/$ref:"), HasSubstr("never fetched")));
  EXPECT_THAT(Problems(R"({"$ref":"#/$defs/a"})"), HasSubstr("refers to nothing"));
  EXPECT_THAT(Problems(R"({"anyOf":[{"type":"null"},{"$ref":"#"}]})"), HasSubstr("loop"));
  EXPECT_EQ(Problems(R"({"items":{"$ref":"#"}})"), "");
  EXPECT_EQ(Problems(R"({"$id":"https://example.com/a/","items":{"$ref":"b/.."}})"), "");
}

TEST(Compile, LenientOverlooksFaultsThatCannotMatter) {
  const char* schema = R"({"description":7,"$defs":{"a":{"$ref":"#/b"},"c":{"$ref":"#/$defs/c"}}})";
  EXPECT_EQ(Problems(schema, Profile::kLenient), "");
  EXPECT_NE(Problems(schema), "");
}

TEST(Compile, NamesTheLimitThatASchemaPasses) {
  EXPECT_THAT(Problems(std::string(kMaxSchemaBytes, ' ') + "{}"), HasSubstr("8 MiB"));
  std::string wide = R"({"anyOf":[{})";
  for (size_t i = 0; i < kMaxSubschemas; ++i) wide += ",{}";
  EXPECT_THAT(Problems(wide + "]}"), HasSubstr("100,000"));
  std::string chain = R"({"$ref":"#/$defs/0","$defs":{)";
  for (int i = 0; i < 5000; ++i)
    absl::StrAppend(&chain, "\"", i, R"(":{"$ref":"#/$defs/)", i + 1, "\"},");
  EXPECT_THAT(Problems(chain + R"("5000":{}}})"), HasSubstr("limit of 128"));
}

TEST(Portable, AcceptsEveryKeyOfTheSubset) {
  EXPECT_EQ(Problems(R"({"type":"object","description":"d","default":{},"required":["s"],
      "additionalProperties":false,"properties":{
      "s":{"type":"string","enum":["a"],"pattern":"a","format":"uuid","contentMediaType":"text/plain"},
      "n":{"type":"number","enum":[1.5],"minimum":1,"maximum":2},
      "i":{"type":"integer","enum":[1],"minimum":1,"maximum":2},
      "a":{"type":"array","items":{"anyOf":[{"type":"boolean","enum":[true]},
           {"type":"null","enum":[null]}],"description":"d","default":null}}}})",
                     Profile::kPortable),
            "");
}

TEST(Portable, RejectsAllElseWithItsPath) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"type":"string","minLength":1})", R"(/minLength: "minLength" is not in the portable)"},
      {R"({"type":"string","minimum":1})", "/minimum:"},
      {R"({"type":"string","title":"t"})", "/title:"},
      {R"({"type":"string","x-a":1})", "/x-a: unknown key"},
      {R"({"type":"string","format":"uri"})", "/format: a portable format is"},
      {R"({"type":"string","enum":["a",1]})", "/enum/1: must be a string"},
      {R"({"type":["string","null"]})", "/type:"},
      {R"({"type":"array"})", R"(: a portable array needs "items")"},
      {R"({"type":"array","items":true})", "/items: a portable schema must be an object"},
      {R"({"type":"object"})", R"(: a portable object needs "properties")"},
      {R"({"type":"object","properties":{"a":{"const":1}}})", "/properties/a/const:"},
      {R"({"oneOf":[{"type":"null"}]})", "/oneOf:"},
      {R"({"anyOf":[{"type":"null"}],"type":"null"})", "/type:"},
      {R"({"type":"number","minimum":"1"})", "/minimum:"},
      {"{}", R"(: a portable schema needs "type")"},
  };
  for (const auto& [schema, start] : cases) {
    EXPECT_THAT(Problems(schema, Profile::kPortable), StartsWith(start)) << schema;
  }
}

}  // namespace
}  // namespace tenon::schema
