// The way back from a model's reply to the caller's form.

#include <string>

#include "gmock/gmock.h"
#include "tests/runtime/shape/adapted.h"

namespace tenon {
namespace {

using enum Dialect;

// An object whose one required property, "x", has this schema.
std::string Holding(std::string_view schema) {
  return R"({"type":"object","required":["x"],"properties":{"x":)" + std::string(schema) + "}}";
}

constexpr std::string_view kShipment = R"({"type":"object","required":["sku","eta"],"properties":{
    "sku":{"type":"string"},"note":{"type":"string"},"eta":{"type":["string","null"]}}})";
constexpr std::string_view kCounts =
    R"({"type":"object","additionalProperties":{"type":"integer"}})";

TEST(Read, OnlyNullsThatTheAdaptationAllowedAreRemoved) {
  const std::string reply = R"({"sku":"K7","note":null,"eta":null})";
  const std::string result = R"({"sku":"K7","eta":null})";
  EXPECT_EQ(Adapted(kShipment, kOpenAi).Read(reply), result);
  EXPECT_EQ(Adapted(kShipment, kOpenAi).Read(result), result);
  EXPECT_EQ(Adapted(kShipment, kAnthropic).Read(reply), "[type at /note]");

  const Adapted nested(
      R"({"type":"array","items":{"anyOf":[{"type":"string"},{"$ref":"#/$defs/S"}]},
      "$defs":{"S":)" +
          std::string(kShipment) + "}}",
      kOpenAi);
  EXPECT_EQ(nested.Read(R"({"value":["a",)" + reply + "]}"), R"(["a",)" + result + "]");
}

TEST(Read, AnOptionalNullablePropertyCanBeNullOrAbsent) {
  const Adapted wire(R"({"properties":{"owner":{"type":["string","null"]}}})", kOpenAi);
  EXPECT_EQ(wire.At("/properties/owner/anyOf/2/enum"), "[false]");
  EXPECT_EQ(wire.Read(R"({"owner":null})"), R"({"owner":null})");
  EXPECT_EQ(wire.Read(R"({"owner":false})"), "{}");
}

TEST(Read, TheBranchIsChosenBeforeNullsAreRemoved) {
  const Adapted wire(Holding(R"({"oneOf":[
      {"type":"object","required":["by"],"properties":{"by":{"const":"sea"},"gate":{"type":"string"}}},
      {"type":"object","required":["by","gate"],
       "properties":{"by":{"const":"air"},"gate":{"type":["string","null"],"maxLength":2}}}]})"),
                     kOpenAi);
  EXPECT_NE(wire.At("/properties/x/anyOf/1"), "");
  EXPECT_EQ(wire.Read(R"({"x":{"by":"air","gate":null}})"), R"({"x":{"by":"air","gate":null}})");
  EXPECT_EQ(wire.Read(R"({"x":{"by":"sea","gate":null}})"), R"({"x":{"by":"sea"}})");
  EXPECT_EQ(wire.Read(R"({"x":{"by":"air","gate":null,"z":1}})"),
            R"({"x":{"by":"air","gate":null,"z":1}})");
  EXPECT_EQ(wire.Read(R"({"x":{"by":"air","gate":"long"}})"), "[maxLength at /x/gate]");
}

TEST(Read, ExactlyOneBranchIsEnforcedHere) {
  const Adapted wire(Holding(R"({"oneOf":[{"type":"integer"},{"type":"number","minimum":2}]})"),
                     kOpenAi);
  EXPECT_EQ(wire.Read(R"({"x":1})"), R"({"x":1})");
  EXPECT_EQ(wire.Read(R"({"x":3})"), "[oneOf at /x]");
}

TEST(Read, AMapTravelsAsPairs) {
  for (const Dialect dialect : {kOpenAi, kAnthropic}) {
    const Adapted wire(Holding(kCounts), dialect);
    EXPECT_EQ(wire.At("/properties/x/items/required"), R"(["key","value"])");
    EXPECT_EQ(wire.Read(R"({"x":[{"key":"b","value":1},{"key":"a","value":2}]})"),
              R"({"x":{"b":1,"a":2}})");
    EXPECT_EQ(wire.Read(R"({"x":{"b":1}})"), R"({"x":{"b":1}})");
    EXPECT_EQ(wire.Read(R"({"x":[{"key":"b","value":"1"}]})"), "[type at /x/b]");
    EXPECT_EQ(wire.Read(R"({"x":[{"key":"b","value":1,"more":2}]})"), "[type at /x]");
  }
  EXPECT_EQ(Adapted(Holding(kCounts), kGemini).At("/properties/x/additionalProperties"),
            R"({"type":"integer"})");
}

TEST(Read, ARepeatedKeyIsInvalidAndMasked) {
  const Reading reading = Adapted(Holding(kCounts), kOpenAi)
                              .ReadingOf(R"({"x":[{"key":"b","value":1},{"key":"b","value":1}]})");
  ASSERT_EQ(reading.violations.size(), 1);
  EXPECT_EQ(reading.violations[0].pointer, "/x/b");
  EXPECT_EQ(reading.violations[0].masked_pointer, "/x/*");
  EXPECT_EQ(reading.json, "");
}

TEST(Read, UndeclaredPropertiesWithASchemaTravelBesideTheDeclared) {
  const Adapted wire(
      R"({"properties":{"a":{"type":"string"}},"additionalProperties":{"type":"integer"}})",
      kOpenAi);
  EXPECT_EQ(wire.Read(R"({"a":"1","other_properties":[{"key":"b","value":2}]})"),
            R"({"a":"1","b":2})");
  EXPECT_EQ(wire.Read(R"({"a":"1","other_properties":[{"key":"a","value":2}]})"),
            "[uniqueKeys at /a]");
}

TEST(Read, AnEmptyMapDiffersFromAnEmptyArray) {
  const Adapted wire(Holding(R"({"type":["object","array"],"items":{"type":"integer"},
      "additionalProperties":{"type":"integer"}})"),
                     kOpenAi);
  EXPECT_EQ(wire.Read(R"({"x":[]})"), R"({"x":[]})");
  EXPECT_EQ(wire.Read(R"({"x":{"other_properties":[]}})"), R"({"x":{}})");
}

TEST(Read, AFreeFormObjectTravelsAsText) {
  const Adapted wire(Holding(R"({"type":"object"})"), kOpenAi);
  EXPECT_EQ(wire.At("/properties/x/type"), R"("string")");
  EXPECT_EQ(wire.Read(R"({"x":"{\"a\": [0.10]}"})"), R"({"x":{"a":[0.10]}})");
  EXPECT_EQ(wire.Read(R"({"x":{"a":1}})"), R"({"x":{"a":1}})");
  EXPECT_EQ(wire.Read(R"({"x":"[]"})"), "[type at /x]");
  EXPECT_EQ(wire.Read(R"({"x":"{\"a\":1,\"a\":2}"})"), "[json at /x]");
}

TEST(Read, BrokenJsonTextIsNeverTakenForAString) {
  const Adapted wire(Holding("{}"), kOpenAi);
  EXPECT_EQ(wire.Read(R"({"x":"plain words"})"), R"({"x":"plain words"})");
  EXPECT_EQ(wire.Read(R"({"x":"\"12\""})"), R"({"x":"12"})");
  EXPECT_EQ(wire.Read(R"({"x":"{\"a\":"})"), "[json at /x]");
}

TEST(Read, ARootThatIsNoObjectIsWrapped) {
  for (const Dialect dialect : {kLoose, kOpenAi, kAnthropic, kGemini}) {
    const Adapted wire(R"({"anyOf":[{"type":["boolean","integer","null"]},
        {"type":"array","items":{"type":"string"}}]})",
                       dialect);
    EXPECT_EQ(wire.At("/required"), R"(["value"])");
    for (const std::string answer : {"false", "0", "[]", "null"}) {
      EXPECT_EQ(wire.Read(R"({"value":)" + answer + "}"), answer);
      EXPECT_EQ(wire.Read(answer), answer);
    }
    EXPECT_EQ(wire.Read(R"({"value":["a",1]})"), "[type at /1]");
  }
}

TEST(Read, AReferenceToAWrappedRootMeansTheCallersRoot) {
  const Adapted wire(R"({"type":"array","items":{"$ref":"#"}})", kOpenAi);
  EXPECT_EQ(wire.At("/$defs/value"), R"({"type":"array","items":{"$ref":"#/$defs/value"}})");
  EXPECT_EQ(wire.Read(R"({"value":[[],[[]]]})"), "[[],[[]]]");
}

TEST(Read, TheWrapperIsNoPropertyOfTheCallers) {
  const Adapted wire(
      R"({"type":["object","null"],"properties":{"value":{"type":"null"}},"required":["value"]})",
      kOpenAi);
  EXPECT_EQ(wire.Read(R"({"value":null})"), R"({"value":null})");
  EXPECT_EQ(wire.Read(R"({"value_":null})"), "null");
}

TEST(Read, TuplesComeBackAsTuples) {
  const std::string current = Holding(R"({"type":"array","title":"Pair","minItems":1,"maxItems":3,
      "prefixItems":[{"type":"string"},{"type":"integer"},{"type":"integer"}]})");
  const std::string draft7 =
      R"({"$schema":"http://json-schema.org/draft-07/schema#","required":["x"],
      "properties":{"x":{"type":"array","minItems":1,"additionalItems":false,
      "items":[{"type":"string"},{"type":"integer"},{"type":"integer"}]}}})";
  for (const std::string& schema : {current, draft7}) {
    const Adapted wire(schema, kOpenAi);
    EXPECT_EQ(wire.At("/properties/x/required"), R"(["0","1","2"])");
    EXPECT_EQ(wire.Read(R"({"x":{"1":2,"0":"a","2":null}})"), R"({"x":["a",2]})");
    EXPECT_EQ(wire.Read(R"({"x":["a",2]})"), R"({"x":["a",2]})");
    EXPECT_EQ(wire.Read(R"({"x":{"0":"a","1":"b","2":null}})"), "[type at /x/1]");
    EXPECT_EQ(wire.Read(R"({"x":{"0":"a","1":null,"2":3}})"), "[prefixItems at /x]");
    EXPECT_EQ(wire.Read(R"({"x":{"0":"a","7":3}})"), "[prefixItems at /x]");
  }
}

TEST(Read, AShortTupleIsNotTakenForALongerOneWithAGap) {
  const Adapted wire(Holding(R"({"anyOf":[
      {"type":"array","prefixItems":[{"const":"a"},{"const":"b"}],"items":{"type":"integer"}},
      {"type":"array","prefixItems":[{"const":"a"}],"items":{"type":"integer"}}]})"),
                     kAnthropic);
  EXPECT_EQ(wire.Read(R"({"x":{"0":"a","further_items":[1]}})"), R"({"x":["a",1]})");
}

TEST(Read, AnthropicsEnumValuesGetTheirCaseBack) {
  const std::string schema = Holding(R"({"enum":["Dry","ab","AB"]})");
  EXPECT_EQ(Adapted(schema, kAnthropic).Read(R"({"x":"dry"})"), R"({"x":"Dry"})");
  EXPECT_EQ(Adapted(schema, kAnthropic).Read(R"({"x":"Ab"})"), "[enum at /x]");
  EXPECT_EQ(Adapted(schema, kOpenAi).Read(R"({"x":"dry"})"), "[enum at /x]");
}

TEST(Read, EveryDigitIsKeptAndOnlyIntegersAreMadePlain) {
  for (const Dialect dialect : {kPlain, kLoose, kOpenAi, kAnthropic, kGemini}) {
    const Adapted wire(
        R"({"type":"object","properties":{"id":{"type":"integer","maximum":9007199254740993},
        "wide":{"type":"integer"},"price":{"type":"number"},"level":{"enum":[1,2]},
        "n":{"type":"array","items":{"anyOf":[{"$ref":"#/properties/wide"},{"type":"null"}]}}}})",
        dialect);
    const std::string exact = R"({"id":9007199254740993,"wide":18446744073709551617,"price":0.10})";
    EXPECT_EQ(wire.Read(exact), exact);
    EXPECT_EQ(wire.Read(R"({"id":9007199254740994})"), "[maximum at /id]");
    EXPECT_EQ(wire.Read(R"({"price":3.0,"level":2.0,"n":[3.0,1e2,-0]})"),
              R"({"price":3.0,"level":2,"n":[3,100,0]})");
  }
}

TEST(Read, DeepUnionsThatFitNoBranchDoNotTakeExponentialTime) {
  const Adapted wire(R"({"anyOf":[
      {"type":"object","properties":{"next":{"$ref":"#"},"a":{"type":"string"}},"required":["a"]},
      {"type":"object","properties":{"next":{"$ref":"#"},"b":{"type":"string"}},"required":["b"]}]})",
                     kOpenAi);
  std::string reply = "{}";
  for (int i = 0; i < 60; ++i) reply = R"({"next":)" + reply + "}";
  EXPECT_FALSE(wire.ReadingOf(reply).ok());
}

}  // namespace
}  // namespace tenon
