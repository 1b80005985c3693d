// Takes a run's tool calls, guardrail questions and searches to whoever answers them.

#include "absl/strings/str_cat.h"
#include "daemon/catalog/lookup.h"
#include "daemon/engine/job.h"
#include "runtime/json/document.h"
#include "runtime/json/writer.h"
#include "runtime/run/passages.h"

namespace tenon {
namespace {

constexpr int kMaxDepth = 4;

std::string StringArgument(const v1::ToolCall& call, std::string_view name) {
  json::Document arguments;
  arguments.Parse(call.arguments_json()).IgnoreError();  // The run has validated them.
  return std::string(arguments.root()[name].string());
}

v1::ToolResult ResultOf(const v1::RunEvent& last) {
  v1::ToolResult result;
  if (last.has_blocked()) {
    result.set_error(absl::StrCat("The agent was blocked: ", last.blocked().reason()));
  } else if (!last.has_response()) {
    result.set_error(absl::StrCat("The agent failed: ", last.error().message()));
  } else if (last.response().output_json().empty()) {
    result.set_result_json(json::Quote(last.response().text()));
  } else {
    result.set_result_json(last.response().output_json());
  }
  return result;
}

v1::Usage UsageSince(const v1::Usage& before, v1::Usage now) {
  now.set_input_tokens(now.input_tokens() - before.input_tokens());
  now.set_output_tokens(now.output_tokens() - before.output_tokens());
  now.set_cache_read_tokens(now.cache_read_tokens() - before.cache_read_tokens());
  now.set_cache_write_tokens(now.cache_write_tokens() - before.cache_write_tokens());
  now.set_reasoning_tokens(now.reasoning_tokens() - before.reasoning_tokens());
  now.set_requests(now.requests() - before.requests());
  return now;
}

}  // namespace

// A job inside another. Its usage is passed on as it grows, so that none is lost if it is
// cancelled.
class Job::InnerRun : public Operation, private RunObserver {
 public:
  InnerRun(Job& outer, Order order, Callback<v1::RunEvent> heard, Callback<v1::RunEvent> done)
      : outer_(outer),
        heard_(std::move(heard)),
        done_(std::move(done)),
        job_(outer.place_, std::move(order), *this),
        step_(outer.place_.loop.Soon([this] { job_.Start(); })) {}

 private:
  bool Congested() const override { return outer_.Congested(); }

  void OnEvents(std::vector<v1::RunEvent> events, bool last) override {
    if (const v1::Progress* progress = job_.progress()) {
      outer_.Tell(
          fact::Spent{UsageSince(usage_, progress->usage()), progress->tool_calls() - calls_});
      usage_ = progress->usage();
      calls_ = progress->tool_calls();
    }
    if (last) {
      step_ = outer_.place_.loop.Soon(
          [done = std::move(done_), event = events.back()]() mutable { done(std::move(event)); });
    }
    if (!heard_) return;
    for (v1::RunEvent& event : events) heard_(std::move(event));
  }

  Job& outer_;
  Callback<v1::RunEvent> heard_;
  Callback<v1::RunEvent> done_;
  v1::Usage usage_;
  uint32_t calls_ = 0;
  Job job_;
  Pending step_;
};

Pending Job::RunInside(Order order, Callback<v1::RunEvent> heard, Callback<v1::RunEvent> done) {
  const v1::Progress& spent = driver_ ? *progress() : state_.progress();
  const uint64_t tokens = spent.usage().input_tokens() + spent.usage().output_tokens();
  order.catalog = order_.catalog;
  order.depth = order_.depth + 1;
  order.options.deadline = terms_.deadline;
  order.max_tokens = terms_.max_tokens - std::min(tokens, terms_.max_tokens);
  order.max_tool_calls =
      terms_.max_tool_calls - std::min(spent.tool_calls(), terms_.max_tool_calls);
  return std::make_unique<InnerRun>(*this, std::move(order), std::move(heard), std::move(done));
}

Pending Job::CallAgent(const ToolBinding& binding, const v1::ToolCall& call, Metadata metadata,
                       Callback<v1::ToolResult> done) {
  if (order_.depth >= kMaxDepth) {
    return place_.loop.Soon([done = std::move(done)]() mutable {
      v1::ToolResult result;
      result.set_error(absl::StrCat("The agent did not run: agents may be nested only ", kMaxDepth,
                                    " deep. Do the task yourself."));
      done(std::move(result));
    });
  }
  Order order;
  order.request.set_agent_id(binding.agent_id);
  order.request.set_prompt(binding.passes_arguments ? call.arguments_json()
                                                    : StringArgument(call, "prompt"));
  *order.request.mutable_context() = order_.request.context();
  order.options.metadata = std::move(metadata);
  order.options.stream = terms_.live;
  return RunInside(
      std::move(order),
      [this, call_id = call.id(), agent_id = binding.agent_id](v1::RunEvent event) {
        fact::Relay relay;
        v1::NestedEvent& nested = *relay.event.mutable_nested();
        nested.set_call_id(call_id);
        nested.set_agent_id(agent_id);
        *nested.mutable_event() = std::move(event);
        Tell(std::move(relay));
      },
      [done = std::move(done)](const v1::RunEvent& last) mutable { done(ResultOf(last)); });
}

Pending Job::CallTool(const v1::OpenCall& open, Callback<v1::ToolResult> done) {
  const v1::ToolCall& call = open.call();
  const Toolbox::Tool& tool = *plan_->toolbox().Find(call.name());
  const std::string idempotency_key = absl::StrCat(run_id_, ".", call.id());
  Metadata metadata = order_.options.metadata;
  if (probe_) probe_->ToolStarted(call, metadata);

  if (tool.group == resolved_.agent->tools.size()) {
    if (!caller_calls_.closed()) {
      fact::Relay relay;
      v1::ToolRequest& request = *relay.event.mutable_tool_request();
      *request.mutable_call() = call;
      request.mutable_call()->set_name(tool.definition->name);
      request.set_idempotency_key(idempotency_key);
      *request.mutable_context() = order_.request.context();
      Tell(std::move(relay));
    }
    return caller_calls_.Await(call.id(), std::move(done));
  }
  const ToolBinding& binding = resolved_.agent->tools[tool.group];
  if (binding.retriever) return CallSearch(*binding.retriever, call, std::move(done));
  if (!binding.source) return CallAgent(binding, call, std::move(metadata), std::move(done));
  return binding.source->Call(
      place_.loop,
      {*tool.definition, call.arguments_json(), open.arguments_protobuf(), idempotency_key,
       order_.request.context(), metadata, driver_->run().CallDeadline(call.id()), tenant_},
      std::move(done));
}

Pending Job::Retrieve(store::Done<Passages> done) {
  return RetrieveAll(place_.loop, resolved_.agent->retrievers, driver_->run().Query(),
                     order_.request.context(), tenant_, std::move(done));
}

Pending Job::CallSearch(const Retriever& retriever, const v1::ToolCall& call,
                        Callback<v1::ToolResult> done) {
  return retriever.Retrieve(
      place_.loop, StringArgument(call, "query"), order_.request.context(), tenant_,
      [this, done = std::move(done)](absl::StatusOr<Passages> found) mutable {
        v1::ToolResult result;
        if (found.ok()) {
          result.set_result_json(PassagesJson(*found));
          Tell(fact::Retrieved{*std::move(found)});
        } else {
          result.set_error(absl::StrCat("The search failed: ", found.status().message()));
        }
        done(std::move(result));
      });
}

Pending Job::AskGuard(size_t guard, Callback<Verdict> done) {
  const bool json = plan_->output() != nullptr &&
                    plan_->agent().guards[guard].stage == v1::GUARDRAIL_STAGE_OUTPUT;
  return resolved_.agent->guardrails[guard]->Ask(
      place_.loop,
      {driver_->run().GuardedText(), json, run_id_, order_.request.context(),
       order_.options.metadata},
      std::move(done));
}

}  // namespace tenon
