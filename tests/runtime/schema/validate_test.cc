#include "runtime/schema/validate.h"

#include <gmock/gmock.h>

#include <string>

#include "absl/strings/str_cat.h"
#include "runtime/json/writer.h"
#include "runtime/schema/format.h"
#include "runtime/schema/schema.h"

namespace tenon::schema {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::vector<Violation> Violations(std::string_view schema, std::string_view value,
                                  const Options& options = {}) {
  const auto compiled = Schema::Compile(schema, options);
  json::Document document;
  if (!compiled.ok() || !document.Parse(value).ok()) {
    ADD_FAILURE() << "bad test input: " << compiled.status();
    return {};
  }
  std::vector<Violation> violations = Validate((*compiled)->root(), document.root());
  EXPECT_EQ(Fits((*compiled)->root(), document.root()), violations.empty());
  return violations;
}

// One line for each violation.
std::string Faults(std::string_view schema, std::string_view value) {
  std::string lines;
  for (const Violation& fault : Violations(schema, value)) {
    absl::StrAppend(&lines, lines.empty() ? "" : "\n", fault.pointer, " ", fault.keyword, ": ",
                    fault.message);
  }
  return lines;
}

std::string PatternFaults(std::string_view pattern, std::string_view text) {
  return Faults(R"({"pattern":)" + json::Quote(pattern) + "}", json::Quote(text));
}

std::string Repeat(std::string_view text, int times) {
  std::string out;
  for (int i = 0; i < times; ++i) out += text;
  return out;
}

TEST(Validate, ListsEachFaultWithWhatWasExpected) {
  EXPECT_EQ(Faults(R"({"required":["id"],"properties":{"n":{"type":["integer","null"]},
                "rows":{"maxItems":1,"items":{"enum":["a","b"]}},"p":{"exclusiveMaximum":0.10}}})",
                   R"({"n":"x","rows":["a","c"],"p":0.1})"),
            "/n type: must be an integer or null\n"
            "/rows maxItems: must have at most 1 item\n"
            "/rows/1 enum: must be \"a\" or \"b\"\n"
            "/p exclusiveMaximum: must be less than 0.10\n"
            " required: must have the property \"id\"");
}

TEST(Validate, KeepsTheValuesWordsOutOfMessagesAndMaskedPointers) {
  const auto violations = Violations(
      R"({"properties":{"map":{"propertyNames":{"maxLength":2},"additionalProperties":{"anyOf":[
          {"additionalProperties":{"type":"null"}},{"additionalProperties":{"pattern":"^a"}}]}}},
          "additionalProperties":false})",
      R"({"map":{"secret":{"secret":"secret"}},"secret":1})");
  ASSERT_EQ(violations.size(), 3);
  EXPECT_EQ(violations[0].pointer, "/map/secret");
  EXPECT_EQ(violations[0].masked_pointer, "/map/*");
  EXPECT_EQ(violations[2].masked_pointer, "/*");
  for (const Violation& violation : violations) {
    EXPECT_THAT(violation.masked_pointer + violation.message, testing::Not(HasSubstr("secret")));
  }
}

TEST(Validate, BoundsTheNumberOfViolations) {
  EXPECT_EQ(Violations(R"({"items":{"type":"null"}})", "[" + Repeat("1,", 999) + "1]").size(),
            kMaxViolations);
}

constexpr char kVehicles[] = R"({"oneOf":[{"$ref":"#/$defs/van"},{"$ref":"#/$defs/ship"}],"$defs":{
    "van":{"type":"object","required":["kind","plate"],
           "properties":{"kind":{"const":"van"},"fuel":{"enum":["petrol"]}}},
    "ship":{"type":"object","required":["kind","berth"],
            "properties":{"kind":{"enum":["ship"]},"fuel":{"enum":["oil"]}}}}})";

TEST(Validate, ExplainsOnlyTheTaggedBranchOfAUnion) {
  EXPECT_EQ(Faults(kVehicles, R"({"kind":"ship"})"),
            R"( required: must have the property "berth")");
  EXPECT_EQ(Faults(kVehicles, R"({"kind":"ship","berth":1,"fuel":"petrol"})"),
            R"(/fuel enum: must be "oil")");
}

TEST(Validate, AsksForTheTagOrTheTypeWhenNoBranchIsMeant) {
  EXPECT_EQ(Faults(kVehicles, R"({"kind":"car"})"), R"(/kind oneOf: must be "van" or "ship")");
  EXPECT_EQ(Faults(kVehicles, "{}"),
            R"( required: must have the property "kind", which must be "van" or "ship")");
  EXPECT_EQ(Faults(kVehicles, "[]"), " type: must be an object");
}

TEST(Validate, SpellsOutEquallyLikelyAlternatives) {
  EXPECT_EQ(Faults(R"({"anyOf":[{"required":["a"]},{"required":["b"]}]})", "{}"),
            R"( anyOf: must fit one of its alternatives: it must have the property "a";)"
            R"( or it must have the property "b")");
  EXPECT_THAT(Faults(R"({"oneOf":[{"minimum":1},{"maximum":3}]})", "2"), HasSubstr("fits both"));
}

TEST(Validate, KeepsOlderSpellingsOfConstraints) {
  EXPECT_NE(Faults(R"({"items":[{"type":"null"}],"additionalItems":false})", "[null,1]"), "");
  EXPECT_NE(Faults(R"({"minimum":1,"exclusiveMinimum":true})", "1"), "");
  EXPECT_NE(Faults(R"({"dependencies":{"a":["b"]}})", R"({"a":1})"), "");
  EXPECT_EQ(Faults(R"({"type":"string","nullable":true})", "null"), "");
}

TEST(Validate, FollowsRecursiveReferencesOfDraft2019) {
  const char* strict_tree = R"({"$schema":"https://json-schema.org/draft/2019-09/schema",
      "$recursiveAnchor":true,"$ref":"tree","unevaluatedProperties":false,"$defs":{"tree":{
      "$id":"tree","$recursiveAnchor":true,"properties":{"next":{"$recursiveRef":"#"}}}}})";
  EXPECT_EQ(Faults(strict_tree, R"({"next":{"next":{}}})"), "");
  EXPECT_THAT(Faults(strict_tree, R"({"next":{"x":1}})"), StartsWith("/next/x unevaluated"));
}

TEST(Formats, AreAssertedUnlessTurnedOff) {
  for (const Format& format : Formats()) {
    const std::string schema = R"({"format":)" + json::Quote(format.name) + "}";
    EXPECT_EQ(Faults(schema, json::Quote(format.example)), "");
    EXPECT_THAT(Faults(schema, R"("( no")"), StartsWith(" format:")) << format.name;
    EXPECT_TRUE(Violations(schema, R"("( no")", {.assert_formats = false}).empty());
  }
  EXPECT_EQ(Faults(R"({"format":"uri"})", "\"data:," + Repeat("a%20", 500'000) + "\""), "");
}

TEST(Patterns, MeanWhatTheyMeanInJavaScript) {
  const std::tuple<const char*, const char*, bool> cases[] = {{"^a$", "a\n", false},
                                                              {"^.$", "\u2028", false},
                                                              {"^.$", "📦", true},
                                                              {R"(^\ud83d\udce6$)", "📦", true},
                                                              {R"(^[\S]$)", "\u00a0", false},
                                                              {R"(^[\w-.]+$)", "a-.", true},
                                                              {"^[[:alpha:]]$", "b", false},
                                                              {R"(^\d$)", "٣", false},
                                                              {R"(^\p{Script=Greek}$)", "λ", true},
                                                              {R"((?i)\A(?P<x>a)\Z)", "A", true}};
  for (const auto& [pattern, text, matches] : cases) {
    EXPECT_EQ(PatternFaults(pattern, text).empty(), matches) << pattern;
  }
}

TEST(Patterns, HandleLongValuesAndLargeCounts) {
  const std::string letters(200'000, 'a');
  EXPECT_EQ(PatternFaults("^(?!-)[a-z-]+$", letters), "");
  EXPECT_EQ(PatternFaults("^(a|b)*$", letters), "");
  EXPECT_THAT(PatternFaults("^(?!-)[a-z-]+$", letters + "!"), StartsWith(" pattern:"));
  EXPECT_EQ(PatternFaults("^.{1,200000}$", letters), "");
  EXPECT_THAT(PatternFaults("^.{1,199999}$", letters), StartsWith(" pattern:"));
}

TEST(Limits, StopRunawayPatternsAndNeverPassTheValue) {
  const std::string bait = std::string(60, 'a') + "!";
  EXPECT_THAT(PatternFaults("^(a+)+$", bait), StartsWith(" limit:"));
  EXPECT_THAT(PatternFaults("(?=[a-z]*$)[a-z][0-9]", std::string(200'000, 'a')),
              StartsWith(" limit:"));
  EXPECT_THAT(Faults(R"({"not":{"pattern":"^(a+)+$"}})", json::Quote(bait)), StartsWith(" limit:"));
  EXPECT_THAT(Faults(R"({"patternProperties":{"^(a+)+$":false}})", "{\"" + bait + "\":1}"),
              HasSubstr("limit:"));
}

// Each of 60 definitions applies the next one twice.
std::string Doubling(const char* root_extra) {
  std::string schema = absl::StrCat("{", root_extra, R"("$ref":"#/$defs/0","$defs":{)");
  for (int i = 0; i < 60; ++i) {
    const std::string next = absl::StrCat(R"({"$ref":"#/$defs/)", i + 1, "\"}");
    absl::StrAppend(&schema, "\"", i, R"(":{"allOf":[)", next, ",", next, "]},");
  }
  return schema + R"("60":{"minProperties":1}}})";
}

TEST(Limits, SharedReferencesDoNotMultiplyTheWork) {
  EXPECT_EQ(Faults(Doubling(""), R"({"a":1})"), "");
  EXPECT_EQ(Faults(Doubling(""), "{}"), " minProperties: must have at least 1 property");
  EXPECT_THAT(Faults(Doubling(R"("unevaluatedProperties":true,)"), R"({"a":1})"),
              StartsWith(" limit:"));

  const char* late_tag = R"({"anyOf":[{"properties":{"next":{"$ref":"#"},"tag":{"const":1}}},
                                      {"properties":{"next":{"$ref":"#"},"tag":{"const":2}}}]})";
  EXPECT_EQ(Faults(late_tag, Repeat(R"({"next":)", 250) + "{}" + Repeat(R"(,"tag":2})", 250)), "");
}

TEST(Limits, BoundTheDepthOfValidation) {
  const std::string schema =
      Repeat(R"({"allOf":[)", 20) + R"({"items":{"$ref":"#"}})" + Repeat("]}", 20);
  EXPECT_THAT(Faults(schema, Repeat("[", 250) + Repeat("]", 250)), HasSubstr("limit of 2,048"));
}

TEST(Limits, LeaveLargeValuesAlone) {
  std::string items = "[0";
  for (int i = 1; i < 100'000; ++i) absl::StrAppend(&items, ",", i);
  const char* schema = R"({"uniqueItems":true,"items":{"minimum":0}})";
  EXPECT_EQ(Faults(schema, items + "]"), "");
  EXPECT_THAT(Faults(schema, items + ",7.0]"), HasSubstr("items 7 and 100000"));
}

}  // namespace
}  // namespace tenon::schema
