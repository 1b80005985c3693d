#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/base/pending.h"
#include "runtime/base/time.h"
#include "tenon/v1/message.pb.h"

namespace tenon {

class Shape;

// What a run needs to know about a tool. The run enforces all of it, for every transport.
struct ToolDefinition {
  std::string name;
  std::string description;
  std::shared_ptr<const Shape> input;
  // Null allows any result.
  std::shared_ptr<const Shape> result;
  Duration timeout = std::chrono::seconds(60);
  bool needs_approval = false;
  bool idempotent = false;
  size_t max_result_bytes = size_t{8} << 20;
  // Whether a larger result is cut, rather than replaced by an error.
  bool cut_oversize = false;
};

using ToolList = std::vector<ToolDefinition>;

// The caller's gRPC metadata, with lower-case keys.
using Metadata = std::multimap<std::string, std::string, std::less<>>;

// One call of a tool. It borrows everything that it refers to.
struct ToolInvocation {
  // An entry of a list that this source gave.
  const ToolDefinition& tool;
  // Fits the tool's input schema.
  std::string_view arguments_json;
  // For a tool whose input is a protobuf type, the same arguments as a serialized message.
  std::string_view arguments_protobuf;
  std::string_view idempotency_key;
  const google::protobuf::Map<std::string, std::string>& context;
  const Metadata& metadata;
  // To pass on. The run cancels the call itself when this time comes.
  Instant deadline;
  // Whose run it is. A source must keep what it holds for one tenant from the others.
  std::string_view tenant;
};

// Some tools behind one transport. Safe to share between threads. It must outlive its Pendings.
class ToolSource {
 public:
  virtual ~ToolSource() = default;

  // The tools, if they are known and current; else null. It is the same pointer until they change.
  virtual std::shared_ptr<const ToolList> Known() const = 0;

  // Finds the tools out, waiting briefly for a server that is not up. An error names the server:
  // Unavailable if it cannot be reached, another code if what it offers cannot be used.
  virtual Pending Discover(Loop& loop,
                           Callback<absl::StatusOr<std::shared_ptr<const ToolList>>> done) = 0;

  // Runs a tool. Every failure is a result with an `error` for the model. The caller fills in
  // `call_id` and `name`, and checks that `result_json` is JSON and within the size limit.
  virtual Pending Call(Loop& loop, const ToolInvocation& call, Callback<v1::ToolResult> done) = 0;
};

}  // namespace tenon
