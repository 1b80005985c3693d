#include "runtime/stream/answer_watcher.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "runtime/schema/validate.h"
#include "runtime/stream/answer_text.h"
#include "runtime/stream/judge.h"

namespace tenon {

struct AnswerWatcher::State {
  enum class Phase : uint8_t { kBefore, kInside, kIgnored, kTextAfter };

  State(const shape::Plan& plan, bool want_parts) : judge(plan, want_parts) {}

  Phase phase = Phase::kBefore;
  Wrapping wrapping;
  stream::Judge judge;
};

AnswerWatcher::AnswerWatcher(const WireSchema& wire, bool want_parts)
    : state_(std::make_unique<State>(wire.plan(), want_parts)) {}

AnswerWatcher::~AnswerWatcher() = default;

void AnswerWatcher::Feed(std::string_view text) {
  using enum State::Phase;
  auto& [phase, wrapping, judge] = *state_;
  if (phase == kBefore) {
    while (!text.empty() && wrapping.Skips(text.front())) text.remove_prefix(1);
    if (text.empty()) return;
    phase = wrapping.whole() && (text.front() == '{' || text.front() == '[') ? kInside : kIgnored;
  }
  if (phase != kInside) return;
  for (const char c : judge.parser().Feed(text)) {
    if (!wrapping.AllowsAfter(c)) phase = kTextAfter;
  }
}

bool AnswerWatcher::doomed() const {
  const stream::Judge& judge = state_->judge;
  return judge.parser().looks_like_json() &&
         (!judge.violations().empty() || judge.parser().fault() ||
          state_->phase == State::Phase::kTextAfter);
}

std::vector<schema::Violation> AnswerWatcher::violations() const {
  if (!doomed()) return {};
  const stream::PushParser& parser = state_->judge.parser();
  std::vector<schema::Violation> found;
  if (parser.fault() || state_->phase == State::Phase::kTextAfter) {
    found.push_back(
        {.keyword = "json",
         .message = absl::StrCat("invalid JSON at byte ", parser.offset(), ": ",
                                 parser.done() ? "text follows the value" : parser.fault())});
  }
  for (const schema::Violation& violation : state_->judge.violations()) {
    AddViolation(violation, found);
  }
  return found;
}

bool AnswerWatcher::complete() const { return state_->judge.parser().done(); }

std::vector<AnswerPart> AnswerWatcher::TakeParts() {
  // In "[1] says" there is no answer, so there are no parts.
  if (!state_->judge.parser().looks_like_json()) return {};
  return state_->judge.TakeParts();
}

}  // namespace tenon
