#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "providers/io/loop.h"
#include "runtime/contracts/tool.h"
#include "tenon/v1/tool.pb.h"

namespace tenon {

// The definitions of the tools that a caller declared. Equal declarations share one list, and so
// one plan.
absl::StatusOr<std::shared_ptr<const ToolList>> DefineCallerTools(
    const std::vector<v1::Tool>& tools);

// The calls that a Converse caller has yet to answer. It belongs to one loop, and must outlive its
// Pendings.
class CallerCalls {
 public:
  explicit CallerCalls(Loop& loop) : loop_(loop) {}

  Pending Await(const std::string& call_id, Callback<v1::ToolResult> done);

  // False if no such call is open.
  bool Answer(v1::ToolResult result);

  // Gives an error to each open call, and to each later one.
  void Close();
  bool closed() const { return closed_; }

 private:
  Loop& loop_;
  absl::flat_hash_map<std::string, Callback<v1::ToolResult>> open_;
  bool closed_ = false;
};

}  // namespace tenon
