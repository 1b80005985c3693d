#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "providers/yaml/file.h"
#include "providers/yaml/parse.h"
#include "runtime/json/document.h"

namespace tenon::yaml {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// The JSON, or the error's message.
std::string Convert(std::string_view text) {
  const absl::StatusOr<Node> node = Parse(text, "f");
  const absl::StatusOr<std::string> json = node.ok() ? ToJson(*node) : node.status();
  return json.ok() ? *json : std::string(json.status().message());
}

TEST(Yaml, KeepsOrderAndDigits) {
  EXPECT_EQ(Convert("z: 18446744073709551617\na: [0.10, 1.10, 1e400, -0]"),
            R"({"z":18446744073709551617,"a":[0.10,1.10,1e400,-0]})");
}

TEST(Yaml, TypesScalarsByVersion12) {
  EXPECT_EQ(
      Convert(
          "[no, on, y, 'true', True, ~, null, '', 1_000, 12:30, 2027-01-02, !!str 5, 1.2.3, .]"),
      R"(["no","on","y","true",true,null,null,"","1_000","12:30","2027-01-02","5","1.2.3","."])");
  EXPECT_EQ(Convert("[+1, .5, -.5e3, 1., 0x1F, 0o17]"), "[1,0.5,-0.5e3,1,31,15]");
  EXPECT_EQ(Convert("{null: 1, 010: 2, true: 3}"), R"({"null":1,"010":2,"true":3})");
}

TEST(Yaml, RefusesNumbersThatAreAmbiguousOrNotJson) {
  EXPECT_THAT(Convert("enum:\n  - 010"), StartsWith("f:2:5: 010 is ambiguous"));
  EXPECT_THAT(Convert("[1e1234567890123456]"), StartsWith("f:1:2: the exponent is longer than 15"));
  EXPECT_THAT(Convert("[.inf]"), HasSubstr("JSON has no number .inf"));
  EXPECT_THAT(Convert("[0x10000000000000000]"), HasSubstr("JSON has no number"));
}

TEST(Yaml, ReadsFilesAsEditorsSaveThem) {
  for (const char* text :
       {"\xEF\xBB\xBFk: |\r\n  é\r\n  b\r\n", "---\n# note\nk: \"é\\nb\\n\"\n---\n",
        "\xEF\xBB\xBF\t{\r\n\t\"k\"\r\n\t: \"\\u00e9\\nb\\n\"\r\n}",
        "{\n\t\"k\": \"é\\nb\\n\", # note\n}"}) {
    EXPECT_EQ(Convert(text), R"({"k":"é\nb\n"})") << text;
  }
}

TEST(Yaml, ReadsAllOfJson) {
  EXPECT_EQ(Convert(R"(["\ud83d\udce6\/", {"<<": {}}, "a\u0000"])"),
            R"(["📦/",{"<<":{}},"a\u0000"])");
  const std::string long_key = "{\"" + std::string(2000, 'k') + "\":\"\x7F \xC2\x85 \"}";
  EXPECT_EQ(Convert(long_key), long_key);
}

TEST(Yaml, RefusesRepeatedKeys) {
  EXPECT_EQ(Convert("a: 1\nb: 2\n'a': 3"),
            R"(f:3:1: the key "a" is repeated; it is also on line 1)");
  EXPECT_THAT(Convert(R"({"a": 1, "a": 2})"), StartsWith("f:1:10: the key \"a\" is repeated"));
}

TEST(Yaml, MergesInPlaceWithOwnAndEarlierKeysWinning) {
  EXPECT_EQ(Convert("- &p {a: 1, b: 1}\n- &q {b: 2, c: 2, d: 2}\n- {x: 0, <<: [*p, *q], c: 3}"),
            R"([{"a":1,"b":1},{"b":2,"c":2,"d":2},{"x":0,"a":1,"b":1,"d":2,"c":3}])");
  EXPECT_THAT(Convert("<<: 5"), HasSubstr("<< takes a map"));
  EXPECT_THAT(Convert("&a [*a]"), HasSubstr("the alias *a must follow"));
}

TEST(Yaml, BoundsAliasExpansion) {
  for (const std::string& leaf : {std::string("x"), std::string(100'000, 'x')}) {
    std::string text = "- &a0 " + leaf + "\n";
    for (int i = 1; i < 40; ++i)
      absl::StrAppend(&text, "- &a", i, " [*a", i - 1, ", *a", i - 1, "]\n");
    EXPECT_THAT(Convert(text), HasSubstr("past the limit of 1000000 values or 64 MiB"));
  }
}

TEST(Yaml, BoundsDepthThroughAliasesToo) {
  EXPECT_THAT(Convert(std::string(100'000, '[')), HasSubstr("limit of 256 levels"));
  const std::string open(200, '[');
  const std::string close(200, ']');
  EXPECT_THAT(Convert("- &a " + open + close + "\n- " + open + "*a" + close),
              HasSubstr("limit of 256 levels"));
}

TEST(Yaml, ExplainsSyntaxErrors) {
  EXPECT_THAT(Convert("a: \"open\nb: 1\n"), HasSubstr("quoted scalar that starts on line 1"));
  EXPECT_THAT(Convert("a:\n\tb: 1"), AllOf(StartsWith("f:2:1: "), HasSubstr("spaces, not tabs")));
  EXPECT_THAT(Convert("a: Note: this"), HasSubstr("quote text that holds"));
  EXPECT_THAT(Convert(R"(pattern: "\d+")"), HasSubstr("in single quotes"));
  EXPECT_THAT(Convert("a: 1\nb: caf\xE9s\n"), AllOf(StartsWith("f:2:"), HasSubstr("UTF-8")));
  EXPECT_THAT(Convert("a: 1\n---\nb: 2"), StartsWith("f:2:1: a second document"));
  EXPECT_THAT(Convert("a: !include x"), HasSubstr("the tag !include"));
  EXPECT_THAT(Convert("a: {{name}}"), HasSubstr("a key must be text"));
}

TEST(Yaml, ExplainsWhatWasPastedIn) {
  EXPECT_THAT(Convert("```yaml\na: 1\n```"), HasSubstr("Markdown fence"));
  EXPECT_THAT(Convert("a:\u00A01\nb: 2"), HasSubstr("no-break spaces"));
  EXPECT_THAT(Convert("[\"a\\\"\", // first\n \"b\"]"), StartsWith("f:1:9: neither JSON nor YAML"));
  EXPECT_THAT(Convert("/* note */ {}"), HasSubstr("start one with #"));
  EXPECT_EQ(Convert("[http://a, ' // ', \"/*\"]"), R"(["http://a"," // ","/*"])");
}

TEST(Yaml, LocatesPointersInYamlAndJsonAlike) {
  for (const char* text : {"{\"é\\\"\": 1,\n \"a/b\": [true,\n  {\"é\": 0, \"c\": 1}]}",
                           "'é\"': 1\n'a/b': [true,\n  {'é': 0, c: 1}]"}) {
    const Node root = *Parse(text, "f");
    EXPECT_EQ(Locate(root, "/a~1b/1/c").ToString(), "f:3:12");
    EXPECT_EQ(Locate(root, "/a~1b/1/missing").ToString(), "f:3:3");
  }
}

TEST(Yaml, GivesValidJsonOrAPositionForAnyText) {
  const std::vector<std::string> pieces = {"a",   ": ", "\n", "  ",   "- ",  "[",       "]",  "{",
                                           "}",   ",",  "\"", "'",    "\\",  "&x ",     "*x", "<<",
                                           "|",   "1",  ".",  "\xFF", "é",   "\t",      "#",  "? ",
                                           "---", "!",  "e",  "0",    "\\_", "\\ud83d", "%",  ":"};
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string text;
    for (size_t count = random() % 12; count > 0; --count) text += pieces[random() % pieces.size()];
    const std::string result = Convert(text);
    ASSERT_TRUE(result.starts_with("f:") || json::Document().Parse(result).ok()) << text;
  }
}

TEST(ReadFile, NamesThePathAndTheCause) {
  EXPECT_EQ(ReadFile("absent").status().message(), "cannot read absent: No such file or directory");
  EXPECT_EQ(ReadFile(".").status().message(), "cannot read .: Is a directory");
  EXPECT_EQ(ReadFile("/dev/zero", 100).status().message(),
            "cannot read /dev/zero: it is larger than the limit of 100 bytes");
}

}  // namespace
}  // namespace tenon::yaml
