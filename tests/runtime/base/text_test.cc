#include "runtime/base/text.h"

#include <gtest/gtest.h>

namespace tenon {
namespace {

TEST(Text, CutsNeverSplitACharacter) {
  EXPECT_EQ(Head("é倉📦", 4), "é");
  EXPECT_EQ(Tail("é倉📦", 6), "📦");
  EXPECT_EQ(Head("é", 9), "é");
}

TEST(Text, InvalidBytesAreReplaced) { EXPECT_EQ(ToUtf8("a\xff倉\xe5"), "a\uFFFD倉\uFFFD"); }

TEST(Text, SuggestsOnlyANearWord) {
  constexpr std::string_view kWords[] = {"required", "minimum", "maximum"};
  EXPECT_EQ(DidYouMean("requried", kWords), " (did you mean \"required\"?)");
  EXPECT_EQ(DidYouMean("colour", kWords), "");
}

}  // namespace
}  // namespace tenon
