#include "runtime/json/number.h"

#include <gmock/gmock.h>

#include <random>

#include "runtime/json/document.h"
#include "runtime/json/equal.h"
#include "runtime/json/pointer.h"

namespace tenon::json {
namespace {

TEST(Number, ComparesPastThePrecisionOfADouble) {
  EXPECT_GT(CompareNumbers("9007199254740993", "9007199254740992"), 0);
  EXPECT_LT(CompareNumbers("0.1", "0.10000000000000000001"), 0);
  EXPECT_LT(CompareNumbers("-1e400", "-1e399"), 0);
  EXPECT_EQ(CompareNumbers("-0", "0.0e7"), 0);
}

TEST(Number, AgreesWithIntegerArithmeticInAnySpelling) {
  std::mt19937 random(1);
  // Thousandths, written with a point, an exponent, or both.
  const auto spell = [&](int thousandths) {
    if (random() % 2) return std::to_string(thousandths) + "e-3";
    const int shift = static_cast<int>(random() % 3);
    return std::to_string(thousandths / (shift == 0   ? 1000.0
                                         : shift == 1 ? 100.0
                                                      : 10.0)) +
           "E-" + std::to_string(shift);
  };
  for (int round = 0; round < 5000; ++round) {
    const int a = (static_cast<int>(random() % 81) - 40) * (round % 2 ? 125 : 7);
    const int b = static_cast<int>(1 + random() % 40) * (round % 3 ? 25 : 1);
    const std::string x = spell(a), y = spell(b);
    SCOPED_TRACE(x + " " + y);
    EXPECT_EQ(CompareNumbers(x, y) <=> 0, a <=> b);
    EXPECT_EQ(IsMultipleOf(x, y), a % b == 0);
    EXPECT_EQ(IsInteger(x), a % 1000 == 0);
    EXPECT_EQ(HashNumber(x), HashNumber(spell(a)));
  }
}

TEST(Number, DividesHugeNumbersWithoutExpandingThem) {
  EXPECT_TRUE(IsMultipleOf("1e999999999999", "1024"));
  EXPECT_FALSE(IsMultipleOf("1e999999999999", "3"));
  EXPECT_TRUE(IsMultipleOf("36893488147419103234", "18446744073709551617"));
}

TEST(Number, WritesIntegersPlainly) {
  EXPECT_EQ(PlainInteger("3.0"), "3");
  EXPECT_EQ(PlainInteger("-1.20e2"), "-120");
  EXPECT_EQ(PlainInteger("-0.0"), "0");
  EXPECT_EQ(PlainInteger("3.5"), std::nullopt);
  EXPECT_EQ(PlainInteger("1e309"), std::nullopt);
}

TEST(Equal, IgnoresSpellingAndTheOrderOfProperties) {
  Document document;
  ASSERT_TRUE(
      document.Parse(R"([{"a":1,"b":[0]}, {"b":[0.0],"a":1e0}, {"a":1,"b":[false]}])").ok());
  const Value values = document.root();
  EXPECT_TRUE(Equal(values[size_t{0}], values[1]));
  EXPECT_EQ(Hash(values[size_t{0}]), Hash(values[1]));
  EXPECT_FALSE(Equal(values[size_t{0}], values[2]));
}

TEST(Pointer, EscapesAndSplitsSteps) {
  std::string pointer;
  AppendToPointer(pointer, "a/~1");
  AppendToPointer(pointer, size_t{2});
  EXPECT_EQ(pointer, "/a~1~01/2");
  EXPECT_THAT(SplitPointer(pointer), testing::Optional(testing::ElementsAre("a/~1", "2")));
  EXPECT_EQ(SplitPointer("/a~2"), std::nullopt);
}

}  // namespace
}  // namespace tenon::json
