#include "runtime/json/document.h"

#include <gmock/gmock.h>

#include <string>

#include "runtime/json/writer.h"

namespace tenon::json {
namespace {

using ::testing::HasSubstr;

std::string RoundTrip(std::string_view text, Syntax syntax = Syntax::kStrict) {
  Document document;
  const absl::Status status = document.Parse(text, syntax);
  return status.ok() ? ToText(document.root()) : std::string(status.message());
}

TEST(Document, KeepsDigitsAndOrder) {
  const std::string text = R"({"z":9007199254740993,"wide":18446744073709551617,"a":[0.10,-1E+2]})";
  EXPECT_EQ(RoundTrip(text), text);
  EXPECT_EQ(RoundTrip(" 3.0 "), "3.0");
  EXPECT_EQ(RoundTrip(R"("a\u0000\n\ud83d\udce6")"), R"("a\u0000\n📦")");
}

TEST(Document, KeepsNumbersPastTheRangeOfADouble) {
  const std::string text = "[1e400,-2.5E-99999999999," + std::string(500, '7') + "]";
  EXPECT_EQ(RoundTrip(text), text);
  EXPECT_THAT(RoundTrip("1e1234567890123456"), HasSubstr("15 digits"));
  for (const char* bad : {"-", "01", "1.", ".5", "1e", "1e+", "+1", "-a", "[1.e2]"}) {
    EXPECT_THAT(RoundTrip(bad), HasSubstr("invalid JSON")) << bad;
  }
}

TEST(Document, JudgesEachByteAtEachPlaceInAString) {
  for (int byte = 0; byte < 0x80; ++byte) {
    for (size_t place = 0; place < 18; ++place) {
      const std::string text = '"' + std::string(place, 'a') + static_cast<char>(byte) + "zz\"";
      EXPECT_EQ(RoundTrip(text) == text, byte >= ' ' && byte != '"' && byte != '\\') << byte;
    }
  }
}

TEST(Document, RefusesWhatIsNotStrictJson) {
  EXPECT_THAT(RoundTrip(R"({"a":1,"a":2})"), HasSubstr("Duplicate key"));
  EXPECT_THAT(RoundTrip("\"\xff\""), HasSubstr("Not UTF-8"));
  EXPECT_THAT(RoundTrip(R"("\udc00")"), HasSubstr("surrogate"));
  EXPECT_THAT(RoundTrip(std::string("{}\0junk", 7)), HasSubstr("NUL"));
  EXPECT_THAT(RoundTrip("{}{}"), HasSubstr("invalid JSON at byte 2"));
  EXPECT_THAT(RoundTrip(std::string(100000, '[')), HasSubstr("deeper than"));
}

TEST(Document, BoundsTheNumberOfValues) {
  std::string text = "[0";
  for (int i = 0; i < 4'000'000; ++i) text += ",0";
  EXPECT_THAT(RoundTrip(text + "]"), HasSubstr("limit of 4,000,000 values"));
}

TEST(Document, EnvelopeKeepsHalfOfASurrogatePair) {
  EXPECT_EQ(RoundTrip(R"(["\\ud83d\ud83d","\udce6"])", Syntax::kEnvelope),
            "[\"\\\\ud83d\xED\xA0\xBD\",\"\xED\xB3\xA6\"]");
}

TEST(Value, WrongKindsReadAsMissing) {
  Document document;
  ASSERT_TRUE(document.Parse(R"({"a":[{"b":7}]})").ok());
  EXPECT_EQ(document.root()["a"][0]["b"].integer(), 7);
  EXPECT_FALSE(document.root()["a"]["b"][3].exists());
  EXPECT_EQ(document.root()["a"].string(), "");
}

}  // namespace
}  // namespace tenon::json
