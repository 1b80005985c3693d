#include "daemon/engine/order.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>

#include "absl/random/random.h"
#include "daemon/catalog/build_agent.h"
#include "daemon/engine/caller_tools.h"
#include "runtime/base/status.h"

namespace tenon {

bool IsHeavy(const v1::RunRequest& request, const RunOptions& options) {
  constexpr size_t kHeavyBytes = 64 * 1024;
  size_t bytes = request.output_schema().ByteSizeLong() + request.agent().ByteSizeLong();
  for (const v1::Tool& tool : options.caller_tools) bytes += tool.input_schema_json().size();
  return bytes > kHeavyBytes;
}

absl::StatusOr<Resolved> Resolve(const Catalog& catalog, const v1::RunRequest& request,
                                 const RunOptions& options) {
  Resolved resolved;
  if (request.has_agent()) {
    TENON_ASSIGN_OR_RETURN(resolved.agent, catalog.Inline(request.agent()));
  } else {
    TENON_ASSIGN_OR_RETURN(resolved.agent, catalog.Find(request.agent_id()));
  }
  resolved.output = resolved.agent->output;
  if (request.has_output_schema()) {
    const auto shape =
        Shape::From(request.output_schema(), OutputOptions(resolved.agent->definition));
    if (!shape.ok()) return Within("output_schema", shape.status());
    resolved.output = *shape;
  }
  if (!options.caller_tools.empty()) {
    TENON_ASSIGN_OR_RETURN(resolved.caller_tools, DefineCallerTools(options.caller_tools));
  }
  return resolved;
}

absl::StatusOr<v1::RunState> TakeInput(v1::RunRequest& request, std::string run_id) {
  v1::RunState state;
  v1::Progress& progress = *state.mutable_progress();
  progress.set_run_id(std::move(run_id));
  progress.mutable_inbox()->Swap(request.mutable_messages());
  progress.set_first_added(progress.inbox_size());

  if (!request.prompt().empty() || !request.attachments().empty()) {
    v1::Message& message = *progress.add_inbox();
    message.set_role(v1::ROLE_USER);
    for (v1::Media& media : *request.mutable_attachments()) {
      TENON_RETURN_IF_ERROR(CheckMedia(media));
      *message.add_parts()->mutable_media() = std::move(media);
    }
    if (!request.prompt().empty())
      message.add_parts()->set_text(std::move(*request.mutable_prompt()));
    request.clear_attachments();
    request.clear_prompt();
  }
  TENON_RETURN_IF_ERROR(CheckMessages(progress.inbox()));
  return state;
}

std::string RequestFingerprint(const v1::RunRequest& request) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream sink(&bytes);
    google::protobuf::io::CodedOutputStream stream(&sink);
    stream.SetSerializationDeterministic(true);
    request.SerializeToCodedStream(&stream);
  }
  return Fingerprint(bytes);
}

RunTerms TermsOf(const Order& order, const Agent& agent) {
  const v1::Budget& budget = agent.definition.budget();
  const bool durable = !order.request.request_id().empty();
  const auto within = [](auto outer, auto own) { return own == 0 ? outer : std::min(outer, own); };
  return {
      .deadline = std::min(durable ? kNever : order.options.deadline,
                           Loop::Now() + agent.spec->total_timeout),
      // A durable run saves every event before it sends it, which is too much for single tokens.
      .live = order.options.stream && !durable,
      .stream_parts = order.request.stream_parts(),
      .direct = order.options.direct,
      .include_messages = order.request.include_messages(),
      .may_pause = order.depth == 0,
      .max_tokens = within(order.max_tokens, budget.max_tokens()),
      .max_tool_calls = within(order.max_tool_calls, budget.max_tool_calls()),
  };
}

std::string NewRunId() {
  thread_local absl::BitGen random;
  return absl::StrCat("run_", absl::Hex(random(), absl::kZeroPad16),
                      absl::Hex(random(), absl::kZeroPad16));
}

}  // namespace tenon
