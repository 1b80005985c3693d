#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "runtime/schema/node.h"
#include "runtime/schema/violation.h"

namespace tenon::schema {

// One validation. Private to this folder: evaluator.cc has the keywords that look at a value,
// applicators.cc those that combine schemas.
//
// The same code gives a verdict or explains one. Each Check returns whether to go on. Without a
// list of violations, that is the verdict, and the first fault ends the walk. With one, a fault is
// noted and the walk goes on until the list is full. Pointers are built on the way back up, so a
// valid value costs nothing for them.
class Evaluator {
 public:
  explicit Evaluator(json::Value root) : root_(root) {}

  bool Fits(const Node& node) { return Check(node, root_, nullptr) && !limit_; }

  // After Fits has returned false.
  std::vector<Violation> Explain(const Node& node);

  int64_t steps() const { return granted_ - budget_; }

 private:
  // For `unevaluated*`: which of a value's properties or items some keyword has looked at.
  using Seen = std::vector<bool>;
  using Message = absl::FunctionRef<std::string()>;

  static constexpr int64_t kFirstBudget = 20'000;
  static constexpr const char* kTooCostly =
      "takes more work to check than the limit allows; make it shorter or simpler";

  bool Check(const Node& node, json::Value value, Seen* seen) {
    const Types type = TypeOf(value);
    const bool only_type = !(node.constrained & type) && !node.has_applicators;
    return (only_type && (node.types & type)) || CheckKeywords(node, value, type, seen);
  }

  // evaluator.cc
  bool CheckKeywords(const Node& node, json::Value value, Types type, Seen* seen);
  bool CheckOwn(const Node& node, json::Value value, Types type, Seen* seen);
  bool CheckString(const Node& node, std::string_view text);
  bool CheckNumber(const Node& node, std::string_view digits);
  bool CheckArray(const Node& node, std::span<const json::Value> items, Seen* seen);
  bool CheckContains(const Node& node, std::span<const json::Value> items, Seen* seen);
  bool CheckUnique(std::span<const json::Value> items);
  bool CheckObject(const Node& node, json::Value object, Seen* seen);
  bool CheckByName(const Node& node, const json::Member& member, bool& matched);
  bool CheckPresence(const Node& node, json::Value object, Seen* seen);
  bool CheckItem(const Node& node, json::Value item, size_t index);
  bool CheckProperty(const Node& object, const Node& node, const json::Member& member);
  bool CheckCount(Count count, size_t actual, std::string_view suffix, std::string_view one,
                  std::string_view many);
  bool Search(const Pattern& pattern, std::string_view text);

  // applicators.cc
  bool CheckApplied(const Node& node, json::Value value, Types type, Seen* seen);
  bool CheckApplicators(const Node& node, json::Value value, Seen* seen);
  bool CheckReference(const Node& target, json::Value value, Seen* seen);
  bool CheckUnion(std::span<const Node* const> branches, bool exactly_one, json::Value value,
                  Seen* seen);
  bool CheckUnevaluated(const Node& node, json::Value value, const Seen& seen);
  bool ExplainUnion(std::span<const Node* const> branches, std::string_view keyword,
                    json::Value value, Seen* seen);
  std::string DescribeAlternatives(std::span<const Node* const> branches, json::Value value);
  // The verdict, with nothing noted. `seen` changes only if the value fits.
  bool Holds(const Node& node, json::Value value, Seen* seen);

  // validate.cc
  bool Fail(std::string_view keyword, Message message) {
    return violations_ && Note(keyword, message);
  }
  bool Note(std::string_view keyword, Message message);
  size_t noted() const { return violations_ ? violations_->size() : 0; }
  // Puts a step before the pointers of the violations from `first` on.
  void PrefixSince(size_t first, std::string_view step, bool declared);
  bool Spend(size_t steps) { return (budget_ -= static_cast<int64_t>(steps)) >= 0 || Refill(); }
  bool Refill();
  void Grant(int64_t budget) { granted_ += budget - std::exchange(budget_, budget); }
  bool Abandon(const char* limit);

  const json::Value root_;
  std::vector<Violation>* violations_ = nullptr;
  // Small values finish within the first budget, before the real one is worked out.
  int64_t budget_ = kFirstBudget;
  int64_t granted_ = kFirstBudget;
  bool refilled_ = false;
  int depth_ = 0;
  // The limit that ended the walk, if one did.
  const char* limit_ = nullptr;
  bool in_alternatives_ = false;
  std::vector<const DynamicAnchors*> scopes_;
  // Verdicts of costly references, by target and by the value's address, size and kind.
  absl::flat_hash_map<std::tuple<const Node*, const void*, size_t, json::Value::Kind>, bool> memo_;
};

}  // namespace tenon::schema
