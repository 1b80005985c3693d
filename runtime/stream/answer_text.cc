#include "runtime/stream/answer_text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "runtime/base/text.h"

namespace tenon {
namespace {

constexpr std::string_view kThink = "<think>";
constexpr std::string_view kEndThink = "</think>";
constexpr std::string_view kFence = "```";

std::string_view Trimmed(std::string_view text) {
  return Std(absl::StripAsciiWhitespace(Absl(text)));
}

}  // namespace

bool Wrapping::Skips(char c) {
  const bool space = absl::ascii_isspace(c);
  const auto enter = [this](State state) {
    state_ = state;
    return true;
  };
  switch (state_) {
    case State::kStart:
      if (c != '<') break;
      state_ = State::kThinkTag;
      [[fallthrough]];
    case State::kThinkTag:
      if (c != kThink[matched_]) return false;
      matched_ = (matched_ + 1) % kThink.size();
      return matched_ > 0 || enter(State::kThinking);
    case State::kThinking:
      matched_ = c == kEndThink[matched_] ? matched_ + 1 : c == '<';
      return matched_ < kEndThink.size() || enter(State::kThought);
    case State::kThought:
      break;
    case State::kFence:
      if (c == '`') return ++backticks_;
      if (!whole()) return false;
      if (absl::ascii_isalpha(c)) return enter(State::kTag);
      return c == ' ' || (space && enter(State::kAfterTag));
    case State::kTag:
      return absl::ascii_isalnum(c) || (space && enter(State::kAfterTag));
    case State::kAfterTag:
      return space;
  }
  if (c != '`') return space;
  backticks_ = 1;
  return enter(State::kFence);
}

bool Wrapping::whole() const {
  if (state_ == State::kThinkTag || state_ == State::kThinking) return false;
  return !fenced() || backticks_ >= kFence.size();
}

bool Wrapping::AllowsAfter(char c) const {
  return absl::ascii_isspace(c) || (fenced() && c == '`');
}

std::string_view AnswerText(std::string_view text) {
  text = Trimmed(text);
  Wrapping wrapping;
  const auto begin = std::ranges::find_if_not(text, [&](char c) { return wrapping.Skips(c); });
  if (!wrapping.whole()) return text;
  const std::string_view before(text.begin(), begin), rest(begin, text.end());
  if (!wrapping.fenced()) return rest;
  if (!rest.ends_with(kFence)) return text;
  const std::string_view inside = Trimmed(rest.substr(0, rest.find_last_not_of('`') + 1));
  // In ```true``` the word that looked like a tag is the answer.
  return inside.empty() ? Trimmed(before.substr(before.rfind('`') + 1)) : inside;
}

}  // namespace tenon
