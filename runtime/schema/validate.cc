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

std::vector<Violation> Validate(const Node& node, json::Value value, int64_t* steps) {
  Evaluator evaluator(value);
  std::vector<Violation> violations;
  if (!evaluator.Fits(node)) violations = evaluator.Explain(node);
  if (steps) *steps += evaluator.steps();
  return violations;
}

void AddViolation(Violation violation, std::vector<Violation>& violations) {
  const auto same = [&](const Violation& other) {
    return other.pointer == violation.pointer && other.message == violation.message;
  };
  if (violations.size() < kMaxViolations && std::ranges::none_of(violations, same)) {
    violations.push_back(std::move(violation));
  }
}

void Prefix(std::string_view step, bool declared, Violation& violation) {
  std::string prefix;
  json::AppendToPointer(prefix, declared ? step : Head(step, kLongestStep));
  violation.pointer.insert(0, prefix);
  violation.masked_pointer.insert(0, declared ? prefix : "/*");
}

std::vector<Violation> Evaluator::Explain(const Node& node) {
  std::vector<Violation> found;
  violations_ = &found;
  Grant(kFirstBudget);
  refilled_ = false;
  limit_ = nullptr;
  Check(node, root_, nullptr);
  violations_ = nullptr;

  std::vector<Violation> distinct;
  for (Violation& violation : found) AddViolation(std::move(violation), distinct);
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
  for (size_t i = first; i < noted(); ++i) Prefix(step, declared, (*violations_)[i]);
}

bool Evaluator::Refill() {
  if (refilled_ || limit_) return Abandon(kTooCostly);
  refilled_ = true;
  Grant(kBaseSteps + kStepsPerUnit * Units(root_));
  return true;
}

bool Evaluator::Abandon(const char* limit) {
  if (!limit_) limit_ = limit;
  budget_ = -1;
  return false;
}

}  // namespace tenon::schema
