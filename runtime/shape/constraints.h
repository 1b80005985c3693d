#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "runtime/shape/alternatives.h"
#include "runtime/shape/plan.h"
#include "runtime/shape/rules.h"

// Puts each constraint into a Form: as a keyword if the provider enforces it, else in words.
namespace tenon::shape {

// What only Tenon enforces, each thing once.
class Notes {
 public:
  void Add(const schema::Node& node, std::string_view what);
  std::vector<std::string> Take() && { return std::move(lines_); }

 private:
  absl::flat_hash_set<std::pair<const schema::Node*, std::string>> seen_;
  std::vector<std::string> lines_;
};

// For a form that holds one type of `alternative`, and has its `values` already.
void AddConstraints(const Alternative& alternative, const Rules& rules, Form& form, Notes& notes);

// For a kText or kFree form whose value must fit all the nodes of one of `options`. False if the
// description cannot hold them.
bool DescribeOpaque(const std::vector<Nodes>& options, Form& form, Notes& notes);

}  // namespace tenon::shape
