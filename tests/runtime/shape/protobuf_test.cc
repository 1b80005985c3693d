#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "google/protobuf/compiler/parser.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "tests/runtime/shape/adapted.h"

namespace tenon {
namespace {

namespace pb = google::protobuf;
using enum Dialect;
using testing::HasSubstr;

constexpr std::string_view kFile = R"(
  syntax = "proto3";
  package t;
  import "google/protobuf/any.proto";
  import "google/protobuf/duration.proto";
  import "google/protobuf/field_mask.proto";
  import "google/protobuf/struct.proto";
  import "google/protobuf/timestamp.proto";
  import "google/protobuf/wrappers.proto";
  // A refund.
  message Refund {
    // Whose it is.
    int64 account_id = 2;
    oneof target { string invoice = 1; uint64 order = 3; }
  }
  enum Speed {
    SLOW = 0;
    FAST = 1;  // Same day.
  }
  message Kinds {
    optional Speed speed = 1;
    optional bytes blob = 2;
    optional float ratio = 3;
    map<int32, string> names = 4;
    google.protobuf.Timestamp at = 5;
    google.protobuf.Duration wait = 6;
    google.protobuf.Struct extra = 7;
    google.protobuf.Int64Value count = 8;
    google.protobuf.FieldMask mask = 9;
    google.protobuf.Any detail = 10;
    google.protobuf.Value anything = 11;
  }
  message Tree { repeated Tree children = 1; }
  message Call { Refund mine = 1; Refund theirs = 2; repeated Refund all = 3; })";

std::string DescriptorSet(std::string_view text) {
  pb::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  pb::io::Tokenizer tokens(&input, nullptr);
  pb::FileDescriptorSet set;
  EXPECT_TRUE(pb::compiler::Parser().Parse(&tokens, set.add_file()));
  set.mutable_file(0)->set_name("t.proto");
  return set.SerializeAsString();
}

MessageType Type(std::string_view name) {
  return MessageType::Load(DescriptorSet(kFile), name).value();
}

Adapted Wire(std::string_view name, Dialect dialect, const std::vector<std::string>& hidden = {}) {
  return {Shape::FromMessage(Type(name), hidden), dialect};
}

// The reply, through the serialized message and back.
std::string Converted(std::string_view name, Dialect dialect, std::string_view reply) {
  const Reading reading = Wire(name, dialect).ReadingOf(reply);
  return reading.ok() ? Type(name).ToJson(reading.protobuf).value() : reading.violations[0].message;
}

TEST(Protobuf, ASourceGivesAShapeWithATypeUrl) {
  v1::SchemaSource source;
  source.mutable_protobuf()->set_descriptor_set(DescriptorSet(kFile));
  source.mutable_protobuf()->set_message("t.Tree");
  EXPECT_EQ(Shape::From(source).value()->type_url(), "type.googleapis.com/t.Tree");
  source.mutable_protobuf()->set_message("Tree");
  EXPECT_THAT(Shape::From(source).status().ToString(), HasSubstr("full name"));
}

TEST(Protobuf, ABadDescriptorSetNamesItsFault) {
  const auto fault = [](const std::string& set) {
    return MessageType::Load(set, "A").status().ToString();
  };
  EXPECT_THAT(fault("\xff"), HasSubstr("not a serialized FileDescriptorSet"));
  EXPECT_THAT(fault(DescriptorSet(R"(syntax = "proto3"; import "b.proto";)")),
              HasSubstr("b.proto"));
  EXPECT_THAT(fault(DescriptorSet(R"(syntax = "proto3"; import "t.proto";)")), HasSubstr("cycle"));
  EXPECT_THAT(fault(DescriptorSet(R"(syntax = "proto3"; message A { B b = 1; })")),
              HasSubstr("A.b"));
  EXPECT_THAT(
      fault(DescriptorSet(
          R"(syntax = "proto3"; message A { message B { bool c = 1 [json_name = "\xff"]; } })")),
      HasSubstr("json_name of B.c is not UTF-8"));
}

TEST(Protobuf, CommentsBecomeDescriptionsAndFieldsKeepTheirOrder) {
  const Adapted wire = Wire("t.Refund", kOpenAi);
  EXPECT_THAT(wire.At("/description"), HasSubstr("A refund."));
  EXPECT_THAT(wire.At("/properties/accountId/description"), HasSubstr("Whose it is."));
  EXPECT_EQ(wire.At("/required"), R"(["accountId","invoice","order"])");
  EXPECT_THAT(Wire("t.Kinds", kPlain).At("/properties/speed/description"),
              HasSubstr("FAST: Same day."));
}

TEST(Protobuf, FieldsWithoutPresenceAreRequired) {
  EXPECT_EQ(Wire("t.Refund", kPlain).Read("{}"), "[required at ]");
}

TEST(Protobuf, AOneofIsNoUnionAtTheRootAndTakesAtMostOneMember) {
  for (const Dialect dialect : {kLoose, kOpenAi, kAnthropic, kGemini}) {
    const Adapted wire = Wire("t.Refund", dialect);
    EXPECT_NE(wire.At("/properties/invoice"), "");
    EXPECT_EQ(wire.At("/anyOf") + wire.At("/oneOf") + wire.At("/allOf"), "");
    EXPECT_TRUE(wire.ReadingOf(R"({"accountId":"1","invoice":"a"})").ok());
    EXPECT_THAT(Converted("t.Refund", dialect, R"({"accountId":"1","invoice":"a","order":"2"})"),
                HasSubstr("at most one of invoice, order"));
  }
}

TEST(Protobuf, AllSixtyFourBitsArrive) {
  EXPECT_EQ(Wire("t.Refund", kGemini).At("/properties/accountId/type"), R"("string")");
  EXPECT_EQ(
      Converted(
          "t.Refund", kOpenAi,
          R"({"accountId":-9223372036854775807,"invoice":null,"order":"18446744073709551615"})"),
      R"({"accountId":"-9223372036854775807","order":"18446744073709551615"})");
  EXPECT_EQ(Converted("t.Refund", kPlain, R"({"accountId":3.0})"), R"({"accountId":"3"})");
}

TEST(Protobuf, EveryKindOfFieldConverts) {
  EXPECT_EQ(
      Converted("t.Kinds", kOpenAi, R"({"speed":"FAST","blob":"_w","ratio":0.5,
      "names":[{"key":"-1","value":"a"}],"at":"2027-01-02t03:04:05+01:00","wait":"1.5s",
      "extra":"{\"a\":[null]}","count":"7","mask":"a.bC",
      "detail":"{\"@type\":\"type.googleapis.com/t.Tree\",\"children\":[]}","anything":"null"})"),
      R"({"names":{"-1":"a"},"extra":{"a":[null]},"detail":{"@type":"type.googleapis.com/t.Tree"},)"
      R"("speed":"FAST","blob":"/w==","ratio":0.5,"at":"2027-01-02T02:04:05Z","wait":"1.500s",)"
      R"("count":"7","mask":"a.bC","anything":null})");
}

TEST(Protobuf, AValueThatTheTypeCannotHoldIsAViolationThatQuotesNothing) {
  const Adapted wire = Wire("t.Kinds", kPlain);
  for (const auto& [reply, pointer] : std::vector<std::pair<const char*, const char*>>{
           {R"({"names":{},"count":"9999999999999999999"})", "/count"},
           {R"({"names":{},"ratio":9999e99})", "/ratio"},
           {R"({"names":{},"blob":"99999"})", "/blob"},
           {R"({"names":{},"wait":"999999999999s"})", "/wait"},
           {R"({"names":{},"extra":{"ids":[9999999999999999]}})", "/extra"},
           {R"({"names":{},"detail":{"@type":"9999"}})", "/detail"},
           {R"({"names":{"99999999999":""}})", "/names/*"}}) {
    const Reading reading = wire.ReadingOf(reply);
    ASSERT_EQ(reading.violations.size(), 1) << reply;
    EXPECT_EQ(reading.violations[0].masked_pointer, pointer);
    EXPECT_THAT(reading.violations[0].message, testing::Not(HasSubstr("9999")));
    EXPECT_EQ(reading.json + reading.protobuf, "");
  }
}

TEST(Protobuf, RecursionIsBoundedByWhatProtobufCanParse) {
  std::string reply = R"({"children":[]})";
  for (int i = 0; i < 90; ++i) reply = R"({"children":[)" + reply + "]}";
  EXPECT_TRUE(Wire("t.Tree", kOpenAi).ReadingOf(reply).ok());
  EXPECT_THAT(Converted("t.Tree", kOpenAi, R"({"children":[)" + reply + "]}"),
              HasSubstr("90 levels"));
}

TEST(Protobuf, AHiddenFieldIsNeitherShownNorAccepted) {
  const Adapted wire = Wire("t.Call", kLoose, {"mine.account_id"});
  EXPECT_EQ(wire.At("/properties/mine/properties/accountId"), "");
  EXPECT_TRUE(wire.ReadingOf(R"({"mine":{},"theirs":{"accountId":"1"},"all":[]})").ok());
  EXPECT_FALSE(wire.ReadingOf(R"({"mine":{"accountId":"1"},"all":[]})").ok());
  EXPECT_FALSE(wire.ReadingOf(R"({"mine":{"account_id":"1"},"all":[]})").ok());
  EXPECT_EQ(Wire("t.Refund", kOpenAi, {"invoice"}).At("/required"), R"(["accountId"])");
}

TEST(Protobuf, ABadHiddenPathIsRefused) {
  const auto fault = [](const char* path) {
    return Type("t.Call").JsonSchema({{std::string(path)}}).status().ToString();
  };
  EXPECT_THAT(fault("mine.acount_id"), HasSubstr("did you mean \"account_id\""));
  EXPECT_THAT(fault("all.account_id"), HasSubstr("not a plain message"));
}

}  // namespace
}  // namespace tenon
