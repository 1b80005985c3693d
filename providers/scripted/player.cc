#include "providers/scripted/player.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "providers/io/loop.h"
#include "runtime/base/text.h"

namespace tenon::scripted {
namespace {

// Adds `text` in small pieces, each as `field` of a copy of `blank`.
void Split(std::string_view text, std::string ModelDelta::* field, const ModelDelta& blank,
           std::deque<ModelDelta>& deltas) {
  constexpr size_t kSmallest = 8;
  constexpr size_t kMostPieces = 256;
  const size_t size = std::max(kSmallest, text.size() / kMostPieces);
  while (!text.empty()) {
    const std::string_view piece = Head(text, size);
    deltas.emplace_back(blank).*field = piece;
    text.remove_prefix(piece.size());
  }
}

std::deque<ModelDelta> DeltasOf(const v1::Message& message) {
  std::deque<ModelDelta> deltas;
  for (const v1::Part& part : message.parts()) {
    Split(part.reasoning(), &ModelDelta::reasoning, {}, deltas);
    Split(part.text(), &ModelDelta::text, {}, deltas);
    if (part.has_tool_call()) {
      Split(part.tool_call().arguments_json(), &ModelDelta::first_call_arguments,
            {.first_call_name = part.tool_call().name()}, deltas);
      break;
    }
  }
  return deltas;
}

// The listener may destroy the performance, so each call to it comes last.
class Performance : public Operation {
 public:
  Performance(Loop& loop, Step step, Limiter& limiter, ModelListener& listener)
      : loop_(loop), listener_(listener), outcome_(std::move(step.outcome)) {
    if (const auto* reply = std::get_if<ModelReply>(&outcome_)) deltas_ = DeltasOf(reply->message);
    place_ = limiter.Enter(loop, [this, delay = step.delay](std::optional<ModelFailure> refusal) {
      if (refusal) return listener_.OnFailure(*std::move(refusal));
      next_ = loop_.After(delay, [this] { Advance(); });
      listener_.OnSent();
    });
  }

 private:
  void Advance() {
    if (!deltas_.empty()) {
      const ModelDelta delta = std::move(deltas_.front());
      deltas_.pop_front();
      next_ = loop_.Soon([this] { Advance(); });
      return listener_.OnDelta(delta);
    }
    place_.reset();
    if (auto* reply = std::get_if<ModelReply>(&outcome_)) {
      return listener_.OnReply(std::move(*reply));
    }
    listener_.OnFailure(std::get<ModelFailure>(std::move(outcome_)));
  }

  Loop& loop_;
  ModelListener& listener_;
  wire::Outcome outcome_;
  std::deque<ModelDelta> deltas_;
  Pending place_;
  Pending next_;
};

Step StepAt(const Script& script, uint32_t sequence) {
  if (sequence < script.size()) return script[sequence];
  return {.outcome =
              ModelFailure{.kind = ModelFailure::Kind::kPermanent,
                           .message = absl::StrCat("the run asked for reply ", sequence + 1,
                                                   ", and the script has only ", script.size()),
                           .code = "script_ended"}};
}

}  // namespace

Pending Play(Loop& loop, const Script& script, uint32_t sequence, Limiter& limiter,
             ModelListener& listener) {
  return std::make_unique<Performance>(loop, StepAt(script, sequence), limiter, listener);
}

}  // namespace tenon::scripted
