#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tenon {

// What is left of a model's text without a leading `<think>` block, one Markdown fence around all
// the rest, and the white space around them. Call it only when the whole text is not JSON.
std::string_view AnswerText(std::string_view text);

// Recognizes, a byte at a time, what may stand around the answer. Before it: white space, one
// `<think>` block, then three or more backticks and a language tag.
class Wrapping {
 public:
  // Whether `c` still belongs before the answer. Not to be called again once it says no.
  bool Skips(char c);

  // Whether the bytes skipped are a whole wrapping, rather than half a tag or a stray backtick.
  bool whole() const;

  bool fenced() const { return backticks_ > 0; }

  // Whether `c` may come after the answer.
  bool AllowsAfter(char c) const;

 private:
  enum class State : uint8_t { kStart, kThinkTag, kThinking, kThought, kFence, kTag, kAfterTag };

  State state_ = State::kStart;
  // How much of `<think>` or `</think>` has been seen.
  size_t matched_ = 0;
  size_t backticks_ = 0;
};

}  // namespace tenon
