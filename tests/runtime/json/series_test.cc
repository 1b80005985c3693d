#include "runtime/json/series.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "runtime/json/writer.h"

namespace tenon::json {
namespace {

TEST(Series, AgreesWithAFullParseOnEveryEvent) {
  std::mt19937 dice(9);
  const auto pick = [&dice](std::initializer_list<const char*> choices) -> std::string {
    return choices.begin()[dice() % choices.size()];
  };
  const auto value = [&] {
    if (dice() % 4 == 0) return pick({"7", "70", "0", "07", "-1", "7.5", "7e2", "null", "[]", ""});
    return '"' +
           pick({"", "a", "ab", R"(\")", R"(a\\)", R"(\u00e9)", R"(\ud83d)", R"(\udce6)", "é",
                 R"(\x)", "\n", R"(a","text":"b)", "\\"}) +
           '"';
  };
  Series series;
  Document whole;
  std::string values[5] = {"1", "\"a\"", "\"b\"", "2", "\"c\""};
  int valid = 0;
  for (int i = 0; i < 100000; ++i) {
    std::string fresh[5];
    for (int j = 0; j < 5; ++j) fresh[j] = dice() % 3 == 0 ? value() : values[j];
    std::string text = R"({"n":)" + fresh[0] + R"(,"choices":[{"text":)" + fresh[1] + "}," +
                       fresh[2] + "," + fresh[3] + R"(],"pad": )" + fresh[4] + "}";
    if (dice() % 16 == 0) text[dice() % text.size()] = "\"\\}, 1x"[dice() % 7];
    if (dice() % 32 == 0) text.resize(dice() % (text.size() + 2), ' ');

    const absl::Status expected = whole.Parse(text, Syntax::kEnvelope);
    ASSERT_EQ(series.Parse(text), expected) << text;
    ASSERT_EQ(ToText(series.root()), ToText(whole.root())) << text;
    valid += expected.ok();
    if (expected.ok() && dice() % 8 == 0) std::ranges::copy(fresh, values);
  }
  EXPECT_GT(valid, 10000);
}

}  // namespace
}  // namespace tenon::json
