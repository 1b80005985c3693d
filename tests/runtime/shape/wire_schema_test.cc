// What each provider is sent.

#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/runtime/shape/adapted.h"

namespace tenon {
namespace {

using enum Dialect;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kTree = R"({"type":"object","required":["children"],
    "properties":{"children":{"type":"array","items":{"$ref":"#"}}}})";

std::string WithProperties(int count, const char* schema) {
  std::string text = R"({"type":"object","properties":{)";
  for (int i = 0; i < count; ++i)
    absl::StrAppend(&text, i == 0 ? "" : ",", "\"p", i, "\":", schema);
  return text + "}}";
}

TEST(WireSchema, OpenAiGetsClosedObjectsWithOptionalFieldsAsNullable) {
  const Adapted wire(R"({"type":"object","properties":{"a":{"type":"string"}}})", kOpenAi);
  EXPECT_EQ(wire->json(),
            R"({"type":"object","properties":{"a":{"anyOf":[{"type":"string"},{"type":"null"}]}},)"
            R"("required":["a"],"additionalProperties":false})");
  EXPECT_THAT(wire->notes(), ElementsAre());
}

TEST(WireSchema, ADefaultMovesIntoTheDescription) {
  const Adapted wire(R"({"properties":{"page":{"type":"integer","default":25}}})", kOpenAi);
  EXPECT_EQ(wire.At("/properties/page/anyOf/0"),
            R"({"type":"integer","description":"default: 25"})");
  EXPECT_EQ(wire.Read(R"({"page":null})"), "{}");
}

TEST(WireSchema, ADescriptionBesideAReferenceSurvives) {
  constexpr std::string_view kSchema = R"({"type":"object","required":["from","to"],"properties":{
      "from":{"$ref":"#/$defs/Dock","description":"origin"},"to":{"$ref":"#/$defs/Dock"}},
      "$defs":{"Dock":{"type":"object","properties":{"id":{"type":"string"}}}}})";
  for (const Dialect dialect : {kOpenAi, kGemini}) {
    EXPECT_EQ(Adapted(kSchema, dialect).At("/properties/from"),
              R"({"anyOf":[{"$ref":"#/$defs/Dock"}],"description":"origin"})");
  }
  EXPECT_EQ(Adapted(kSchema, kAnthropic).At("/properties/from"),
            R"({"$ref":"#/$defs/Dock","description":"origin"})");
  EXPECT_EQ(Adapted(kSchema, kLoose).At("/properties/from"),
            R"({"description":"origin","anyOf":[{"$ref":"#/$defs/Dock"}]})");
}

TEST(WireSchema, RecursionStaysWhereTheProviderHasIt) {
  EXPECT_EQ(Adapted(kTree, kOpenAi).At("/properties/children/items"), R"({"$ref":"#"})");
  EXPECT_EQ(Adapted(kTree, kAnthropic)->obstacle(), "it is recursive");
  EXPECT_THAT(Adapted(kTree, kGemini)->obstacle(), HasSubstr("optional property"));

  constexpr std::string_view kMutual = R"({"$ref":"#/$defs/A","$defs":{
      "A":{"type":"object","properties":{"b":{"$ref":"#/$defs/B"}}},
      "B":{"type":"object","properties":{"a":{"$ref":"#/$defs/A"}},"required":["a"]}}})";
  EXPECT_EQ(Adapted(kMutual, kGemini).At("/properties/b/properties/a"), R"({"$ref":"#"})");
  EXPECT_EQ(Adapted(kMutual, kOpenAi).Read(R"({"b":{"a":{"b":null}}})"), R"({"b":{"a":{}}})");
}

TEST(WireSchema, LooseRecursionPassesThroughAnOptionalPropertyThatIsStillRequiredHere) {
  const Adapted wire(kTree, kLoose);
  EXPECT_EQ(wire.At("/required"), "[]");
  EXPECT_THAT(wire.At("/description"), HasSubstr("is required"));
  EXPECT_EQ(wire.Read("{}"), "[required at ]");
}

TEST(WireSchema, LooseSchemasAreWrittenInTheCurrentDraft) {
  const Adapted wire(R"({"$schema":"http://json-schema.org/draft-04/schema#","type":"object",
      "properties":{"n":{"minimum":0,"exclusiveMinimum":true},"list":{"type":"array"},
      "pair":{"type":"array","items":[{"type":"string"}]}}})",
                     kLoose);
  EXPECT_EQ(wire.At("/properties"),
            R"({"n":{"exclusiveMinimum":0},"list":{"type":"array","items":{}},)"
            R"("pair":{"type":"array","prefixItems":[{"type":"string"}],"items":{}}})");
}

TEST(WireSchema, NullIsABranchOfItsOwnBesideAnEnum) {
  const Adapted wire(R"({"type":"object","required":["a"],"properties":{
      "a":{"type":["string","null"],"enum":["dry","cold",null]},"b":{"enum":["dry","cold"]}}})",
                     kOpenAi);
  const std::string nullable =
      R"({"anyOf":[{"type":"string","enum":["dry","cold"]},{"type":"null"}]})";
  EXPECT_EQ(wire.At("/properties/a"), nullable);
  EXPECT_EQ(wire.At("/properties/b"), nullable);
}

TEST(WireSchema, PropertiesKeepTheirOrderAtEveryDepth) {
  for (const Dialect dialect : {kPlain, kLoose, kOpenAi, kAnthropic, kGemini}) {
    const Adapted wire(R"({"type":"object","properties":{"working":{"type":"object","properties":{
        "z":{"type":"string"},"a":{"type":"string"}}},"result":{"type":"string"},"aside":{}}})",
                       dialect);
    EXPECT_THAT(wire->json(),
                testing::ContainsRegex(R"("working":.*"z":.*"a":.*"result":.*"aside":)"));
  }
}

TEST(WireSchema, NamesAndDataThatLookLikeKeywordsSurvive) {
  constexpr std::string_view kValue =
      R"({"default":"a","type":"b","properties":{"$ref":"plain data"}})";
  for (const Dialect dialect : {kLoose, kOpenAi, kAnthropic, kGemini}) {
    const Adapted wire(R"({"type":"object","required":["default","type","properties"],"properties":{
        "default":{"type":"string"},"type":{"type":"string"},
        "properties":{"const":{"$ref":"plain data"}}}})",
                       dialect);
    EXPECT_EQ(wire.At("/properties/default"), R"({"type":"string"})");
    EXPECT_THAT(wire.At("/properties/properties"), HasSubstr("plain data"));
    EXPECT_EQ(wire.Read(kValue), kValue);
  }
}

TEST(WireSchema, BoundsThatAnthropicLacksAreDescribedAndEnforcedHere) {
  const Adapted wire(R"({"properties":{"n":{"type":"integer","minimum":1,"maximum":5}}})",
                     kAnthropic);
  EXPECT_EQ(wire.At("/properties/n"),
            R"({"type":"integer","description":"Must satisfy {\"minimum\":1,\"maximum\":5}"})");
  EXPECT_THAT(wire->notes(), ElementsAre("/properties/n: minimum", "/properties/n: maximum"));
  EXPECT_EQ(wire->optional_properties(), 1);
  EXPECT_EQ(wire->union_properties(), 0);
  EXPECT_EQ(wire.Read(R"({"n":6})"), "[maximum at /n]");
}

TEST(WireSchema, ASchemaPastAProvidersLimitsHasAnObstacle) {
  constexpr const char* kString = R"({"type":"string"})";
  EXPECT_EQ(Adapted(WithProperties(10, kString), kAnthropic)->obstacle(), "");
  EXPECT_EQ(Adapted(WithProperties(11, kString), kAnthropic)->obstacle(),
            "it has 11 optional properties, and the limit is 10");
  EXPECT_THAT(Adapted(WithProperties(5001, kString), kOpenAi)->obstacle(),
              HasSubstr("5001 properties"));
  EXPECT_THAT(Adapted(WithProperties(501, R"({"enum":[1,2]})"), kOpenAi)->obstacle(),
              HasSubstr("1002 enum values"));
  std::string nested = kString;
  for (int level = 1; level <= 11; ++level) {
    nested = WithProperties(1, nested.c_str());
    EXPECT_EQ(Adapted(nested, kOpenAi)->obstacle().empty(), level <= 10);
  }
}

TEST(WireSchema, AFreeFormRootIsNeverClosed) {
  for (const char* schema :
       {R"({"type":"object"})", R"({"type":"object","properties":{}})", "{}"}) {
    EXPECT_EQ(Adapted(schema, kOpenAi)->obstacle(), "its root is free-form");
    EXPECT_EQ(Adapted(schema, kLoose)->json(), R"({"type":"object","properties":{}})");
  }
}

TEST(WireSchema, BranchesThatLookAlikeButRestoreDifferentlyAreAnObstacle) {
  constexpr std::string_view kSchema = R"({"anyOf":[
      {"type":"object","properties":{"a":{"type":"string"}}},
      {"type":"object","properties":{"a":{"type":["string","null"]}},"required":["a"]}]})";
  EXPECT_THAT(Adapted(kSchema, kOpenAi)->obstacle(), HasSubstr("told apart"));
  EXPECT_EQ(Adapted(kSchema, kAnthropic)->obstacle(), "");
}

TEST(WireSchema, PropertiesDeclaredOnlyInBranchesHaveRoom) {
  const Adapted conditional(R"({"type":"object","properties":{"kind":{"type":"string"},
      "inner":{"type":"object","properties":{"x":{"type":"integer"}}}},
      "if":{"properties":{"kind":{"const":"a"}}},
      "then":{"properties":{"inner":{"properties":{"y":{"type":"integer"}}}}}})",
                            kAnthropic);
  EXPECT_EQ(conditional.At("/properties/inner/properties/y"), R"({"type":"integer"})");

  const Adapted either(R"({"anyOf":[{"properties":{"email":{"type":"string"}},"required":["email"]},
      {"properties":{"phone":{"type":"string"}},"required":["phone"]}]})",
                       kOpenAi);
  EXPECT_EQ(either.At("/required"), R"(["email","phone"])");
  EXPECT_EQ(either.Read(R"({"email":null,"phone":"1"})"), R"({"phone":"1"})");
  EXPECT_FALSE(either.ReadingOf(R"({"email":null,"phone":null})").ok());
}

TEST(WireSchema, APatternWithLookaheadIsEnforcedOnlyHere) {
  const Adapted wire(R"({"$schema":"http://json-schema.org/draft-07/schema#","type":"object",
      "properties":{"slug":{"type":"string","pattern":"^(?!-)[a-z-]+$"},"alias":{"$ref":"#/properties/slug"}},
      "required":["slug","alias"],"additionalProperties":false})",
                     kOpenAi);
  EXPECT_EQ(wire.At("/properties/alias/pattern"), "");
  EXPECT_THAT(wire.At("/properties/alias/description"), HasSubstr("(?!-)"));
  EXPECT_THAT(wire->json(), Not(HasSubstr("$schema")));
  EXPECT_EQ(wire.Read(R"({"slug":"a","alias":"-a"})"), "[pattern at /alias]");
  EXPECT_TRUE(wire.ReadingOf(R"({"alias":"a","slug":")" + std::string(200'000, 'a') + "\"}").ok());
}

TEST(WireSchema, SchemasThatWouldExpandWithoutEndAreRefusedOrShared) {
  std::string doubling = R"({"$ref":"#/$defs/d0","$defs":{"d40":{"type":"string"})";
  std::string unions = doubling;
  for (int i = 0; i < 40; ++i) {
    const std::string next = absl::StrCat(R"({"$ref":"#/$defs/d)", i + 1, "\"}");
    absl::StrAppend(&doubling, ",\"d", i, R"(":{"properties":{"a":)", next, ",\"b\":", next, "}}");
    absl::StrAppend(&unions, ",\"d", i, R"(":{"anyOf":[)", next, ",", next, "]}");
  }
  EXPECT_THAT(Adapted(doubling + "}}", kGemini)->json().size(),
              testing::AllOf(testing::Gt(0), testing::Lt(10'000)));
  EXPECT_THAT(Adapted(unions + "}}", kOpenAi)->obstacle(), HasSubstr("too large"));
}

TEST(WireSchema, LongTextThatManyPropertiesShareIsNotCopiedWithoutBound) {
  const auto sharing = [](const char* keyword) {
    std::string text = WithProperties(4000, R"({"$ref":"#/$defs/a"})");
    text.pop_back();
    return absl::StrCat(text, R"(,"$defs":{"a":{"type":"string",")", keyword, R"(":")",
                        std::string(100'000, 'a'), "\"}}}");
  };
  EXPECT_THAT(Adapted(sharing("description"), kGemini)->obstacle(), HasSubstr("too large"));
  const Adapted constant(sharing("const"), kGemini);
  EXPECT_EQ(constant.At("/properties/p7"), R"({"$ref":"#/$defs/a"})");
}

}  // namespace
}  // namespace tenon
