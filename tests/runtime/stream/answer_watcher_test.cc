#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "tests/runtime/stream/watching.h"

namespace tenon {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Watched WatchAs(Dialect dialect, std::string_view schema, std::string_view text) {
  const auto shape = Shape::FromJson(schema);
  EXPECT_TRUE(shape.ok()) << shape.status();
  EXPECT_EQ((*shape)->For(dialect).obstacle(), "");
  return Watch((*shape)->For(dialect), text);
}

constexpr char kOrder[] = R"({"type":"object","additionalProperties":false,"required":["rows"],
    "properties":{"note":{"type":"string","maxLength":300},"rows":{"type":"array","maxItems":500,
    "items":{"type":"object","required":["n"],"additionalProperties":false,
             "properties":{"n":{"type":"integer","minimum":1},"tag":{"type":"string"}}}}}})";

std::vector<std::string> Faults(std::string_view text) {
  return WatchAs(Dialect::kPlain, kOrder, text).faults;
}

// 400 rows, the fifth of which is `fifth`.
std::string Rows(const char* fifth) {
  std::string text = R"({"rows":[)";
  for (int i = 0; i < 400; ++i)
    absl::StrAppend(&text, i ? "," : "", i == 4 ? fifth : R"({"n":1,"tag":"a"})");
  return text + "]}";
}

TEST(AnswerWatcher, DoomsALongAnswerAtItsFirstFault) {
  const std::string text = Rows(R"({"n":0,"tag":"a"})");
  for (const Dialect dialect : {Dialect::kPlain, Dialect::kOpenAi, Dialect::kAnthropic}) {
    const Watched watched = WatchAs(dialect, kOrder, text);
    EXPECT_EQ(watched.doomed_at, text.find(":0,") + 3);
    EXPECT_THAT(watched.faults, ElementsAre("/rows/4/n minimum"));
    EXPECT_EQ(watched.parts.size(), 4);
  }
}

TEST(AnswerWatcher, DoomsBeforeTheFaultyValueEnds) {
  EXPECT_THAT(Faults(R"({"rows":{)"), ElementsAre("/rows type"));
  EXPECT_THAT(Faults(R"({"other")"), ElementsAre("/other additionalProperties"));
  EXPECT_THAT(Faults(R"({"rows":[{})"), ElementsAre("/rows/0 required"));
  EXPECT_THAT(Faults(R"({"note":")" + std::string(600, 'a')), ElementsAre("/note maxLength"));
  std::string endless = R"({"rows":[)";
  for (int i = 0; i <= 500; ++i) endless += R"({"n":1},)";
  EXPECT_THAT(Faults(endless), ElementsAre("/rows maxItems"));
}

TEST(AnswerWatcher, CountsEscapesAsTheCharactersTheyStandFor) {
  std::string text = R"({"rows":[],"note":")";
  for (int i = 0; i < 300; ++i) text += R"(\ud83d\udce6)";
  EXPECT_THAT(Faults(text + "\"}"), IsEmpty());
}

TEST(AnswerWatcher, DoomsBadSyntax) {
  for (const char* text :
       {R"({"rows":[],,)", R"({"rows":[],"rows")", R"({"rows":[]}{)", R"({"note":"\x")",
        "{\"note\":\"a\n", R"({"note":nothing at all)", R"({"rows":[]}```)"}) {
    EXPECT_THAT(Faults(text), ElementsAre(" json")) << text;
  }
}

TEST(AnswerWatcher, ReadsThroughThoughtsAndFences) {
  EXPECT_THAT(Faults("<think>{\"x\":</think>\n```JSON\r\n{\"rows\":[]}\r\n```\n"), IsEmpty());
  EXPECT_THAT(Faults("<think></think>```json {\"rows\":7,"), ElementsAre("/rows type"));
}

TEST(AnswerWatcher, NeverStopsProse) {
  for (const char* text : {R"(Let me look. {"x":1})", "[1] says so, twice", "{name} is missing",
                           "[Searching, please wait]", R"("Hello," I said)", "3 things"}) {
    const Watched watched = WatchAs(Dialect::kPlain, R"({"items":{"type":"integer"}})", text);
    EXPECT_FALSE(watched.doomed()) << text;
    EXPECT_THAT(watched.parts, IsEmpty());
  }
}

TEST(AnswerWatcher, FollowsTheTagOfAUnion) {
  const char* schema = R"({"oneOf":[
      {"properties":{"kind":{"const":"a"},"rows":{"items":{"type":"string"}}}},
      {"properties":{"kind":{"const":"b"},"rows":{"items":{"type":"integer"}}}}]})";
  const Watched watched = WatchAs(Dialect::kPlain, schema, R"({"kind":"b","rows":[1,"x",)");
  EXPECT_THAT(watched.faults, ElementsAre("/rows/1 type"));
  EXPECT_THAT(watched.parts, ElementsAre(R"(/kind="b")", "/rows/0=1"));
  EXPECT_THAT(WatchAs(Dialect::kPlain, schema, R"({"kind":"c",)").faults,
              ElementsAre("/kind oneOf"));
}

TEST(AnswerWatcher, SendsEachItemAndEachFieldRestored) {
  EXPECT_THAT(WatchAs(Dialect::kOpenAi, kOrder,
                      R"({"note":null,"rows":[{"n":3.0,"tag":null},{"n":4,"tag":"é"}]})")
                  .parts,
              ElementsAre(R"(/rows/0={"n":3})", R"(/rows/1={"n":4,"tag":"é"})",
                          R"(/rows=[{"n":3},{"n":4,"tag":"é"}])"));
  const std::string text = Rows(R"({"n":1,"tag":"a"})");
  const Watched watched = WatchAs(Dialect::kOpenAi, kOrder, text);
  EXPECT_EQ(watched.first_part_at, text.find('}') + 1);
  EXPECT_EQ(watched.parts.size(), 401);
}

TEST(AnswerWatcher, SpeaksInTheCallersFormOfWrappedRootsAndMaps) {
  const Watched list = WatchAs(Dialect::kOpenAi, R"({"type":"array","items":{"type":"integer"}})",
                               R"({"value":[1,true,)");
  EXPECT_THAT(list.parts, ElementsAre("/0=1"));
  EXPECT_THAT(list.faults, ElementsAre("/1 type"));
  const Watched map = WatchAs(Dialect::kOpenAi, R"({"type":"object","required":["m"],"properties":{
      "m":{"type":"object","additionalProperties":{"type":"integer"}}}})",
                              R"({"m":[{"key":"a/b","value":1},{"key":"c","value":"x"},)");
  EXPECT_THAT(map.parts, ElementsAre("/m/a~1b=1"));
  EXPECT_THAT(map.faults, ElementsAre("/m/c type"));
}

TEST(AnswerWatcher, KeepsPartsOfDeepAnswersLinear) {
  std::string text;
  for (int i = 0; i < 200; ++i) text += R"({"n":1,"next":)";
  text += R"({"text":")" + std::string(50'000, 'a') + "\"" + std::string(201, '}');
  size_t bytes = 0;
  const char* chain = R"({"properties":{"next":{"$ref":"#"}}})";
  for (const std::string& part : WatchAs(Dialect::kPlain, chain, text).parts) bytes += part.size();
  EXPECT_GT(bytes, text.size());
  EXPECT_LT(bytes, 3 * text.size());
}

}  // namespace
}  // namespace tenon
