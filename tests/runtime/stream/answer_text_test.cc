#include "runtime/stream/answer_text.h"

#include <gtest/gtest.h>

namespace tenon {
namespace {

TEST(AnswerText, StripsOneFenceAndALeadingThought) {
  for (const char* text : {"```json\n[1]\n```", " ```JSON\r\n[1]\r\n```\r\n", "```\n[1]\n```",
                           "```json [1]```", "```json[1]```", "```[1]```", "```` json\n[1]\n````",
                           "<think>[2] <</think>\n[1]", "\n<think>```</think> ```Json\n[1]\n```"}) {
    EXPECT_EQ(AnswerText(text), "[1]") << text;
  }
}

TEST(AnswerText, TellsAnAnswerFromATag) {
  EXPECT_EQ(AnswerText("```true```"), "true");
  EXPECT_EQ(AnswerText("```\nnull\n```"), "null");
  EXPECT_EQ(AnswerText("```json false```"), "false");
  EXPECT_EQ(AnswerText("```42```"), "42");
}

TEST(AnswerText, LeavesTheInsideOfTheAnswerAlone) {
  EXPECT_EQ(AnswerText("```\n\"``` <think></think>\"\n```"), "\"``` <think></think>\"");
}

TEST(AnswerText, LeavesAnythingElseAsItIs) {
  for (const char* text : {"Here: ```json\n[1]\n```", "```json\n[1]", "```\n[1]\n``` Done.",
                           "`[1]`", "<think>[1]", "<thin>[1]", "[1]<think></think>", ""}) {
    EXPECT_EQ(AnswerText(text), text);
  }
}

}  // namespace
}  // namespace tenon
