#include "daemon/telemetry/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/text_serializer.h>

#include <mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/base/text.h"
#include "tenon/v1/error.pb.h"

namespace tenon::telemetry {
namespace {

using prometheus::Counter;
using prometheus::Gauge;
using prometheus::Histogram;
using Families = std::vector<const prometheus::Collectable*>;

// A family that remembers its series, because prometheus::Family::Add builds one on every call.
template <typename T>
class Metric {
 public:
  Metric(Families& all, const char* name, const char* help, std::vector<std::string> labels,
         std::vector<double> buckets = {})
      : family_(name, help, {}), labels_(std::move(labels)), buckets_(std::move(buckets)) {
    all.push_back(&family_);
  }

  T& With(std::initializer_list<std::string_view> values) {
    std::string key;
    for (const std::string_view value : values) key.append(value).push_back('\xFF');
    const std::lock_guard lock(mutex_);
    T*& series = series_[key];
    if (series != nullptr) return *series;
    prometheus::Labels labels;
    for (size_t i = 0; i < values.size(); ++i) labels.emplace(labels_[i], values.begin()[i]);
    if constexpr (std::is_same_v<T, Histogram>) {
      return *(series = &family_.Add(labels, buckets_));
    } else {
      return *(series = &family_.Add(labels));
    }
  }

 private:
  prometheus::Family<T> family_;
  const std::vector<std::string> labels_;
  const std::vector<double> buckets_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, T*> series_;
};

// Lets through the first names that each agent uses.
class Names {
 public:
  explicit Names(size_t limit) : limit_(limit) {}

  std::string_view Label(std::string_view agent, std::string_view name) {
    const std::lock_guard lock(mutex_);
    absl::flat_hash_set<std::string>& seen = seen_[Absl(agent)];
    if (seen.size() < limit_) seen.emplace(Absl(name));
    return seen.contains(Absl(name)) ? name : Metrics::kOther;
  }

 private:
  const size_t limit_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, absl::flat_hash_set<std::string>> seen_;
};

double Seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

void CatchUp(Counter& counter, uint64_t total) {
  counter.Increment(static_cast<double>(total) - counter.Value());
}

}  // namespace

struct Metrics::Parts {
  const std::vector<double> seconds = {.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 180, 600};
  Names models{32};
  Names tools{128};
  Names keywords{64};

  // clang-format off
  Families all;
  Metric<Counter> runs{all, "tenon_runs_total",
      "Runs that ended, by outcome or kind of error.", {"agent", "outcome"}};
  Metric<Histogram> run_time{all, "tenon_run_duration_seconds",
      "How long runs took.", {"agent"}, seconds};
  Metric<Histogram> attempts{all, "tenon_run_attempts",
      "Attempts at a valid answer in one run.", {"agent"}, {1, 2, 3, 5}};
  Metric<Gauge> in_flight{all, "tenon_runs_in_flight",
      "Runs that are under way or being watched.", {}};
  Metric<Counter> invalid{all, "tenon_invalid_outputs_total",
      "Answers that were rejected.", {"agent", "phase"}};
  Metric<Counter> violations{all, "tenon_violations_total",
      "Violations in rejected answers, by schema keyword.", {"agent", "keyword"}};
  Metric<Counter> requests{all, "tenon_model_requests_total",
      "Requests to models.", {"agent", "provider", "model", "result"}};
  Metric<Histogram> model_time{all, "tenon_model_request_duration_seconds",
      "Time from sending a request to the end of its whole reply.",
      {"agent", "provider", "model"}, seconds};
  Metric<Counter> tokens{all, "tenon_tokens_total",
      "Tokens. Input includes cache reads and writes, and output includes reasoning.",
      {"agent", "provider", "model", "type"}};
  Metric<Gauge> queued{all, "tenon_provider_queue_depth",
      "Model requests that wait for a place under max_concurrency.", {"provider"}};
  Metric<Counter> calls{all, "tenon_tool_calls_total",
      "Tool calls.", {"agent", "tool", "result"}};
  Metric<Histogram> tool_time{all, "tenon_tool_call_duration_seconds",
      "How long tools took.", {"agent", "tool"}, seconds};
  Metric<Counter> reloads{all, "tenon_config_reloads_total",
      "Reloads of the config file.", {"result"}};
  Metric<Counter> dropped{all, "tenon_telemetry_dropped_total",
      "Spans and log lines that could not be delivered.", {"signal"}};
  Metric<Gauge> build{all, "tenon_build_info",
      "Always 1.", {"version"}};
  // clang-format on
};

Metrics::Metrics() : parts_(std::make_unique<Parts>()) {
  parts_->build.With({TENON_VERSION}).Set(1);
  // An alert on an increase needs the zero before it.
  for (const char* result : {"ok", "error"}) parts_->reloads.With({result});
}

Metrics::~Metrics() = default;

void Metrics::RunEnded(std::string_view agent, std::string_view outcome, Duration time,
                       uint32_t attempts) {
  parts_->runs.With({agent, outcome}).Increment();
  parts_->run_time.With({agent}).Observe(Seconds(time));
  if (attempts > 0) parts_->attempts.With({agent}).Observe(attempts);
}

void Metrics::OutputRejected(std::string_view agent, std::string_view phase,
                             const v1::StructuredOutputError& error) {
  parts_->invalid.With({agent, phase}).Increment();
  for (const v1::Violation& violation : error.violations()) {
    parts_->violations.With({agent, parts_->keywords.Label(agent, violation.keyword())})
        .Increment();
  }
}

void Metrics::QueueChanged(std::string_view provider, int change) {
  parts_->queued.With({provider}).Increment(change);
}

void Metrics::ModelEnded(ModelCall call, std::string_view result, Duration time,
                         const v1::Usage& usage) {
  const std::string_view model = parts_->models.Label(call.agent, call.model);
  parts_->requests.With({call.agent, call.provider, model, result}).Increment();
  if (result == "ok") {
    parts_->model_time.With({call.agent, call.provider, model}).Observe(Seconds(time));
  }
  for (const auto& [type, count] :
       {std::pair{"input", usage.input_tokens()}, std::pair{"output", usage.output_tokens()},
        std::pair{"cache_read", usage.cache_read_tokens()},
        std::pair{"cache_write", usage.cache_write_tokens()},
        std::pair{"reasoning", usage.reasoning_tokens()}}) {
    if (count == 0) continue;
    parts_->tokens.With({call.agent, call.provider, model, type})
        .Increment(static_cast<double>(count));
  }
}

void Metrics::ToolEnded(std::string_view agent, std::string_view tool, std::string_view result,
                        Duration time) {
  tool = parts_->tools.Label(agent, tool);
  parts_->calls.With({agent, tool, result}).Increment();
  parts_->tool_time.With({agent, tool}).Observe(Seconds(time));
}

// The name of such a call may be anything that the model wrote.
void Metrics::ToolNotRun(std::string_view agent) {
  parts_->calls.With({agent, kOther, "not_run"}).Increment();
}

void Metrics::Reloaded(bool ok) { parts_->reloads.With({ok ? "ok" : "error"}).Increment(); }

std::string Metrics::Render(const Readings& readings) const {
  parts_->in_flight.With({}).Set(static_cast<double>(readings.runs_in_flight));
  CatchUp(parts_->dropped.With({"spans"}), readings.dropped_spans);
  CatchUp(parts_->dropped.With({"logs"}), readings.dropped_log_lines);
  std::string text;
  for (const prometheus::Collectable* family : parts_->all) {
    text += prometheus::TextSerializer().Serialize(family->Collect());
  }
  return text;
}

}  // namespace tenon::telemetry
