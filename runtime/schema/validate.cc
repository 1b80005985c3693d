#include "runtime/schema/validate.h"

#include <algorithm>

#include "runtime/base/text.h"
#include "runtime/json/pointer.h"
#include "runtime/schema/evaluator.h"

namespace tenon::schema {
namespace {

constexpr int64_t kBaseSteps = 5'000'000;
constexpr int64_t kStepsPerUnit = 200;
constexpr size_t kLongestStep = 256;

// One unit for each value, and for each 16 bytes of text.
int64_t Units(json::Value value) {
  int64_t units = 1 + (std::ssize(value.string()) + std::ssize(value.digits())) / 16;
  for (const json::Value item : value.items()) units += Units(item);
  for (const json::Member& member : value.members()) {
    units += std::ssize(member.key) / 16 + Units(member.value);
  }
  return units;
}

}  // namespace

bool Fits(const Node& node, json::Value value) { return Evaluator(value).Fits(node); }

std::vector<Violation> Validate(const Node& node, json::Value value) {
  Evaluator evaluator(value);
  return evaluator.Fits(node) ? std::vector<Violation>() : evaluator.Explain(node);
}

std::vector<Violation> Evaluator::Explain(const Node& node) {
  std::vector<Violation> found;
  violations_ = &found;
  budget_ = kFirstBudget;
  refilled_ = false;
  limit_ = nullptr;
  Check(node, root_, nullptr);
  violations_ = nullptr;

  std::vector<Violation> distinct;
  for (Violation& violation : found) {
    const auto same = [&](const Violation& other) {
      return other.pointer == violation.pointer && other.message == violation.message;
    };
    if (std::ranges::none_of(distinct, same)) distinct.push_back(std::move(violation));
  }
  if (distinct.empty()) {
    distinct.push_back(
        {.keyword = std::string(kLimitKeyword), .message = limit_ ? limit_ : kTooCostly});
  }
  return distinct;
}

bool Evaluator::Note(std::string_view keyword, Message message) {
  if (noted() >= kMaxViolations) return false;
  // A verdict that a limit cut short says nothing about the keyword.
  violations_->push_back({.keyword = std::string(limit_ ? kLimitKeyword : keyword),
                          .message = limit_ ? limit_ : message()});
  return !limit_ && noted() < kMaxViolations;
}

void Evaluator::PrefixSince(size_t first, std::string_view step, bool declared) {
  std::string prefix;
  json::AppendToPointer(prefix, declared ? step : Head(step, kLongestStep));
  for (Violation& violation : std::span(*violations_).subspan(first)) {
    violation.pointer.insert(0, prefix);
    violation.masked_pointer.insert(0, declared ? prefix : "/*");
  }
}

bool Evaluator::Refill() {
  if (refilled_ || limit_) return Abandon(kTooCostly);
  refilled_ = true;
  budget_ = kBaseSteps + kStepsPerUnit * Units(root_);
  return true;
}

bool Evaluator::Abandon(const char* limit) {
  if (!limit_) limit_ = limit;
  budget_ = -1;
  return false;
}

}  // namespace tenon::schema
