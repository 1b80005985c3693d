// The half of Evaluator that applies further schemas to the same value.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"
#include "runtime/schema/branches.h"
#include "runtime/schema/evaluator.h"
#include "runtime/schema/wording.h"

namespace tenon::schema {
namespace {

// A verdict that took fewer steps is not worth remembering.
constexpr int64_t kCostlyReference = 64;
constexpr size_t kShownAlternatives = 4;
constexpr size_t kLongestAlternative = 240;

// Where a value's contents lie, and their size.
std::pair<const void*, size_t> Identity(json::Value value) {
  if (value.is_object()) return {value.members().data(), value.members().size()};
  if (value.is_array()) return {value.items().data(), value.items().size()};
  const std::string_view text = value.is_number() ? value.digits() : value.string();
  return {text.data(), text.size() + value.is_true()};
}

}  // namespace

bool Evaluator::CheckApplied(const Node& node, json::Value value, Types type, Seen* seen) {
  const bool enters_scope =
      node.dynamic_anchors && (scopes_.empty() || scopes_.back() != node.dynamic_anchors);
  if (enters_scope) scopes_.push_back(node.dynamic_anchors);
  const bool collects = (type == kObject && node.unevaluated_properties) ||
                        (type == kArray && node.unevaluated_items);
  Seen own(collects ? Identity(value).second : 0);
  Seen* const marks = collects ? &own : seen;
  const bool go_on = CheckOwn(node, value, type, marks) && CheckApplicators(node, value, marks) &&
                     (!collects || CheckUnevaluated(node, value, own));
  if (collects && seen) seen->assign(seen->size(), true);
  if (enters_scope) scopes_.pop_back();
  return go_on;
}

bool Evaluator::CheckApplicators(const Node& node, json::Value value, Seen* seen) {
  if (node.ref && !CheckReference(*node.ref, value, seen)) return false;
  if (node.dynamic_ref) {
    const auto outermost = std::ranges::find_if(
        scopes_, [&](const DynamicAnchors* scope) { return scope->contains(node.dynamic_name); });
    const Node* target =
        outermost == scopes_.end() ? node.dynamic_ref : (*outermost)->at(node.dynamic_name);
    if (!Spend(scopes_.size()) || !Check(*target, value, seen)) return false;
  }
  if (!Spend(node.all_of.size())) return false;
  for (const Node* part : node.all_of) {
    if (!Check(*part, value, seen)) return false;
  }
  if (!node.any_of.empty() && !CheckUnion(node.any_of, false, value, seen)) return false;
  if (!node.one_of.empty() && !CheckUnion(node.one_of, true, value, seen)) return false;
  if (node.negated && Holds(*node.negated, value, nullptr) &&
      !Fail("not", [&] { return "must not fit " + Shown(node.negated->source); })) {
    return false;
  }
  if (!node.condition) return true;
  const Node* consequence = Holds(*node.condition, value, seen) ? node.then : node.otherwise;
  return !limit_ && (!consequence || Check(*consequence, value, seen));
}

// Only references can reach one node by many paths, so remembering their verdicts keeps the work
// polynomial. A verdict that also depends on `seen` or on the dynamic scope has only the budget.
bool Evaluator::CheckReference(const Node& target, json::Value value, Seen* seen) {
  if (!refilled_ || seen || !scopes_.empty()) return Check(target, value, seen);
  const auto [address, size] = Identity(value);
  const std::tuple key(&target, address, size, value.kind());
  if (const auto known = memo_.find(key); known != memo_.end() && (known->second || !violations_)) {
    return known->second;
  }
  const int64_t budget = budget_;
  const bool go_on = Check(target, value, nullptr);
  if (!violations_ && !limit_ && budget - budget_ >= kCostlyReference) memo_.emplace(key, go_on);
  return go_on;
}

bool Evaluator::Holds(const Node& node, json::Value value, Seen* seen) {
  std::vector<Violation>* const violations = std::exchange(violations_, nullptr);
  bool holds = false;
  if (!seen) {
    holds = Check(node, value, nullptr);
  } else if (Seen trial = *seen; Spend(trial.size() / 64) && Check(node, value, &trial)) {
    holds = true;
    *seen = std::move(trial);
  }
  violations_ = violations;
  return holds;
}

bool Evaluator::CheckUnion(std::span<const Node* const> branches, bool exactly_one,
                           json::Value value, Seen* seen) {
  size_t first_match = 0;
  for (size_t number = 1; number <= branches.size(); ++number) {
    if (!Spend(1) || !Holds(*branches[number - 1], value, seen)) continue;
    if (!exactly_one && !seen) return true;
    if (exactly_one && first_match) {
      return Fail("oneOf", [&] {
        return absl::StrCat("must fit exactly one alternative, but fits both ",
                            Shown(branches[first_match - 1]->source), " and ",
                            Shown(branches[number - 1]->source));
      });
    }
    first_match = number;
  }
  if (first_match) return true;
  return violations_ && ExplainUnion(branches, exactly_one ? "oneOf" : "anyOf", value, seen);
}

bool Evaluator::ExplainUnion(std::span<const Node* const> branches, std::string_view keyword,
                             json::Value value, Seen* seen) {
  if (!Spend(branches.size() * (1 + value.members().size()))) return false;
  // Alternatives that are all constants are an enum with a description for each value.
  if (std::ranges::all_of(branches, [&](const Node* branch) {
        return branch->constant.exists() && !branch->Lists(value);
      })) {
    std::vector<json::Value> constants;
    for (const Node* branch : branches) constants.push_back(branch->constant);
    return Note(keyword, [&] { return MustBeListed(constants); });
  }
  const Intent intent = GuessIntent(branches, value);
  if (intent.branches.size() == 1) return Check(*intent.branches[0], value, seen);
  // What the right branch would have evaluated is unknown, so blame no property for that.
  if (seen) seen->assign(seen->size(), true);
  if (!intent.branches.empty()) {
    const std::string alternatives = DescribeAlternatives(intent.branches, value);
    return Note(keyword, [&] { return "must fit one of its alternatives" + alternatives; });
  }
  if (intent.tag_values.empty()) {
    Types types = 0;
    for (const Node* branch : branches) types |= PossibleTypes(*branch);
    return Note("type", [&] { return MustBeOfType(types); });
  }
  if (!value[intent.tag].exists()) {
    return Note("required", [&] {
      return absl::StrCat(MustHave(intent.tag), ", which ", MustBeListed(intent.tag_values));
    });
  }
  const size_t before = noted();
  const bool go_on = Note(keyword, [&] { return MustBeListed(intent.tag_values); });
  PrefixSince(before, intent.tag, /*declared=*/true);
  return go_on;
}

// The first fault under each branch. Unions inside are not spelled out in turn.
std::string Evaluator::DescribeAlternatives(std::span<const Node* const> branches,
                                            json::Value value) {
  if (in_alternatives_) return "";
  in_alternatives_ = true;
  std::vector<Violation>* const violations = violations_;
  std::string text;
  for (const Node* branch : branches.first(std::min(branches.size(), kShownAlternatives))) {
    std::vector<Violation> faults;
    violations_ = &faults;
    Check(*branch, value, nullptr);
    if (faults.empty()) continue;
    const std::string& where = faults[0].masked_pointer;
    const std::string fault = absl::StrCat(where.empty() ? "it" : where, " ", faults[0].message);
    absl::StrAppend(&text, text.empty() ? ": " : "; or ", Absl(Head(fault, kLongestAlternative)));
  }
  violations_ = violations;
  in_alternatives_ = false;
  return branches.size() > kShownAlternatives ? text + "; or another" : text;
}

bool Evaluator::CheckUnevaluated(const Node& node, json::Value value, const Seen& seen) {
  for (size_t i = 0; i < seen.size(); ++i) {
    if (seen[i]) continue;
    if (!(value.is_array()
              ? CheckItem(*node.unevaluated_items, value[i], i)
              : CheckProperty(node, *node.unevaluated_properties, value.members()[i]))) {
      return false;
    }
  }
  return true;
}

}  // namespace tenon::schema
