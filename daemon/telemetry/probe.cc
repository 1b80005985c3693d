#include "daemon/telemetry/probe.h"

#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "daemon/telemetry/exporter.h"
#include "daemon/telemetry/log.h"
#include "daemon/telemetry/metrics.h"
#include "daemon/telemetry/span.h"
#include "runtime/base/text.h"

namespace tenon::telemetry {
namespace {

constexpr char kTraceparent[] = "traceparent";
constexpr char kTracestate[] = "tracestate";
constexpr char kCancelled[] = "cancelled";

// A name may come from a request, and so have any length.
std::string Clip(std::string_view name) { return std::string(Head(name, 128)); }

std::string ShortName(const std::string& enum_value, absl::string_view prefix) {
  return absl::AsciiStrToLower(absl::StripPrefix(enum_value, prefix));
}

// The GenAI conventions' `gen_ai.provider.name`.
std::string_view Vendor(const ProbeSettings& settings, const std::string& provider) {
  const auto named = settings.provider_kinds.find(provider);
  const std::string_view kind = named == settings.provider_kinds.end() ? provider : named->second;
  if (kind == "openai/chat") return "openai";
  if (kind == "anthropic/bedrock") return "aws.bedrock";
  return kind == "gemini" ? "gcp.gemini" : kind;
}

void SetUsage(Span& span, const v1::Usage& usage) {
  span.Set("gen_ai.usage.input_tokens", usage.input_tokens());
  span.Set("gen_ai.usage.output_tokens", usage.output_tokens());
  for (const auto& [key, count] :
       {std::pair{"gen_ai.usage.cache_read.input_tokens", usage.cache_read_tokens()},
        std::pair{"gen_ai.usage.cache_creation.input_tokens", usage.cache_write_tokens()},
        std::pair{"gen_ai.usage.reasoning.output_tokens", usage.reasoning_tokens()}}) {
    if (count > 0) span.Set(key, count);
  }
}

class Probe : public RunProbe {
 public:
  Probe(Sinks sinks, const std::string& agent_id, const Metadata& metadata)
      : sinks_(std::move(sinks)), agent_(agent_id) {
    // Two headers name no one parent.
    if (metadata.count(kTraceparent) == 1) {
      context_ = TraceContext::Parse(metadata.find(kTraceparent)->second);
    }
    if (sinks_.exporter != nullptr) BeginTrace(metadata);
  }

  // A request that joins a stored run drops its probe before anything has happened.
  ~Probe() override {
    if (!run_id_.empty() && !ended_) End(kCancelled, v1::Usage::default_instance(), nullptr);
  }

  void ModelStarted(const std::string& provider, const std::string& model) override {
    provider_ = provider;
    model_ = Clip(model);
    model_call_ = {Loop::Now()};
    SetQueued(true);
    if (!span_) return;
    model_call_->span = Child(context_->Child(), Span::Kind::kClient, "chat", model_);
    SetModel(*model_call_->span);
  }

  void ModelSent() override {
    SetQueued(false);
    if (model_call_) model_call_->start = Loop::Now();
  }

  void ModelEnded(const v1::Usage& usage, std::string_view error) override {
    if (!model_call_) return;
    SetQueued(false);
    if (sinks_.metrics != nullptr) {
      sinks_.metrics->ModelEnded({AgentLabel(), provider_, model_}, error.empty() ? "ok" : error,
                                 Loop::Now() - model_call_->start, usage);
    }
    if (model_call_->span) SetUsage(*model_call_->span, usage);
    Export(model_call_->span, error);
    model_call_.reset();
  }

  void ToolStarted(const v1::ToolCall& call, Metadata& metadata) override {
    Step& step = tool_calls_[call.id()] = {Loop::Now(), Clip(call.name())};
    if (!span_) return;
    const TraceContext context = context_->Child();
    step.span = Child(context, Span::Kind::kInternal, "execute_tool", step.name);
    step.span->Set("gen_ai.tool.name", step.name).Set("gen_ai.tool.call.id", call.id());
    metadata.erase(kTraceparent);
    metadata.erase(kTracestate);
    metadata.emplace(kTraceparent, context.Traceparent());
    if (!trace_state_.empty()) metadata.emplace(kTracestate, trace_state_);
  }

  void Saw(const v1::RunEvent& event) override {
    if (run_id_.empty()) run_id_ = event.run_id();
    turns_ = std::max(turns_, event.turn());
    if (event.has_tool_result()) {
      SawResult(event.tool_result());
    } else if (event.has_repair()) {
      SawInvalid(event.repair());
    } else if (event.has_response()) {
      attempts_ = event.response().attempts();
      End("response", event.response().usage(), nullptr);
    } else if (event.has_interaction()) {
      End("interaction", event.interaction().usage(), nullptr);
    } else if (event.has_blocked()) {
      End("blocked", event.blocked().usage(), nullptr);
    } else if (event.has_error()) {
      const v1::RunError& error = event.error();
      if (error.has_structured_output()) SawInvalid(error.structured_output());
      attempts_ = error.structured_output().attempt();
      End(ShortName(v1::ErrorKind_Name(error.kind()), "ERROR_KIND_"), error.usage(), &error);
    }
  }

 private:
  // A model request or a tool call that is under way.
  struct Step {
    Instant start;
    std::string name;
    std::optional<Span> span;
  };

  std::string_view AgentLabel() const { return agent_.empty() ? Metrics::kOther : agent_; }

  void BeginTrace(const Metadata& metadata) {
    const std::optional<TraceContext> caller = context_;
    const TraceContext* parent = caller ? &*caller : nullptr;
    TraceContext own = caller ? caller->Child() : TraceContext::Random();
    own.sampled = sinks_.exporter->sampler().Takes(own, parent);
    if (!own.sampled) return;
    context_ = own;
    for (auto [state, end] = metadata.equal_range(kTracestate); caller && state != end; ++state) {
      absl::StrAppend(&trace_state_, trace_state_.empty() ? "" : ",", ToUtf8(state->second));
    }
    span_.emplace(own, parent, trace_state_, Span::Kind::kServer,
                  absl::StrCat("invoke_agent", agent_.empty() ? "" : " ", agent_));
    span_->Set("gen_ai.operation.name", "invoke_agent").Set("gen_ai.agent.name", agent_);
  }

  Span Child(const TraceContext& context, Span::Kind kind, const char* operation,
             const std::string& target) const {
    Span span(context, &*context_, trace_state_, kind, absl::StrCat(operation, " ", target));
    span.Set("gen_ai.operation.name", operation);
    return span;
  }

  void SetModel(Span& span) const {
    span.Set("gen_ai.provider.name", Vendor(*sinks_.settings, provider_));
    span.Set("gen_ai.request.model", model_).Set("tenon.provider", provider_);
  }

  void Export(std::optional<Span>& span, std::string_view error) const {
    if (span) sinks_.exporter->Add(std::move(*span).End(error));
    span.reset();
  }

  void SetQueued(bool queued) {
    if (std::exchange(queued_, queued) == queued || sinks_.metrics == nullptr) return;
    sinks_.metrics->QueueChanged(provider_, queued ? 1 : -1);
  }

  void EndTool(Step& step, std::string_view error) const {
    if (sinks_.metrics != nullptr) {
      sinks_.metrics->ToolEnded(AgentLabel(), step.name, error.empty() ? "ok" : error,
                                Loop::Now() - step.start);
    }
    Export(step.span, error);
  }

  void SawResult(const v1::ToolResult& result) {
    if (const auto call = tool_calls_.extract(result.call_id())) {
      EndTool(call.mapped(), result.has_error() ? "error" : "");
    } else if (sinks_.metrics != nullptr) {
      sinks_.metrics->ToolNotRun(AgentLabel());
    }
  }

  void SawInvalid(const v1::StructuredOutputError& error) {
    const std::string phase = ShortName(v1::OutputPhase_Name(error.phase()), "OUTPUT_PHASE_");
    if (sinks_.metrics != nullptr) sinks_.metrics->OutputRejected(AgentLabel(), phase, error);
    if (span_) span_->Note("tenon.invalid_output", "tenon.phase", phase);
  }

  void End(std::string_view outcome, const v1::Usage& usage, const v1::RunError* error) {
    ended_ = true;
    ModelEnded(v1::Usage::default_instance(), kCancelled);
    for (auto& [id, step] : std::exchange(tool_calls_, {})) EndTool(step, kCancelled);
    const Duration time = Loop::Now() - start_;
    if (sinks_.metrics != nullptr) sinks_.metrics->RunEnded(AgentLabel(), outcome, time, attempts_);
    if (span_) {
      SetModel(*span_);
      SetUsage(*span_, usage);
      span_->Set("tenon.run.id", run_id_).Set("tenon.run.outcome", outcome);
      Export(span_, error != nullptr || outcome == kCancelled ? outcome : "");
    }
    Log(outcome, time, usage, error);
  }

  void Log(std::string_view outcome, Duration time, const v1::Usage& usage,
           const v1::RunError* error) const {
    Level level = error == nullptr || outcome == kCancelled ? Level::kInfo : Level::kWarn;
    if (outcome == "internal") level = Level::kError;
    if (!Logs(level)) return;
    LogLine line(level, "run");
    line.Add("run_id", Clip(run_id_)).Add("agent", agent_).Add("outcome", outcome);
    line.Add("duration_ms", std::chrono::round<std::chrono::milliseconds>(time).count());
    line.Add("provider", provider_).Add("model", model_).Add("turns", turns_);
    if (attempts_ > 0) line.Add("attempts", attempts_);
    line.Add("input_tokens", usage.input_tokens()).Add("output_tokens", usage.output_tokens());
    if (context_) line.Add("trace_id", context_->TraceIdHex());
    if (error != nullptr) {
      const v1::ProviderError& provider = error->provider();
      if (provider.http_status() != 0) line.Add("http_status", provider.http_status());
      line.Add("code", Clip(provider.code()));
      if (sinks_.settings->error_messages) line.Add("error", Head(error->message(), 2048));
    }
    line.Write();
  }

  const Sinks sinks_;
  const std::string agent_;
  const Instant start_ = Loop::Now();
  std::string run_id_;
  uint32_t turns_ = 0;
  uint32_t attempts_ = 0;
  bool ended_ = false;

  // That of `span_` if the run is traced, else the caller's.
  std::optional<TraceContext> context_;
  std::string trace_state_;
  std::optional<Span> span_;

  // Of the latest model request.
  std::string provider_;
  std::string model_;
  bool queued_ = false;
  std::optional<Step> model_call_;
  // By call id.
  std::map<std::string, Step> tool_calls_;
};

}  // namespace

std::unique_ptr<RunProbe> MakeProbe(Sinks sinks, const std::string& agent_id,
                                    const Metadata& metadata) {
  return std::make_unique<Probe>(std::move(sinks), agent_id, metadata);
}

}  // namespace tenon::telemetry
