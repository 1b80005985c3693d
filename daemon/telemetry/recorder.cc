#include "daemon/telemetry/recorder.h"

#include "daemon/telemetry/exporter.h"
#include "daemon/telemetry/log.h"
#include "daemon/telemetry/metrics.h"
#include "tenon/v1/config.pb.h"

namespace tenon::telemetry {
namespace {

Level LevelOf(v1::LogLevel level) {
  if (level == v1::LOG_LEVEL_ERROR) return Level::kError;
  return level == v1::LOG_LEVEL_WARN ? Level::kWarn : Level::kInfo;
}

}  // namespace

Recorder::Recorder(const v1::Config& config, bool with_metrics) {
  Configure(config);
  if (with_metrics) metrics_ = std::make_unique<Metrics>();
  if (std::optional<TraceSettings> tracing = TraceSettings::FromEnvironment()) {
    exporter_ = std::make_unique<Exporter>(*std::move(tracing));
  }
}

Recorder::~Recorder() = default;

void Recorder::Reloaded(const v1::Config* config) {
  if (config != nullptr) Configure(*config);
  if (metrics_) metrics_->Reloaded(config != nullptr);
}

void Recorder::Configure(const v1::Config& config) {
  SetLogLevel(LevelOf(config.log().level()));
  ProbeSettings settings{.error_messages = config.log().error_messages()};
  for (const auto& [name, provider] : config.providers()) {
    if (!provider.kind().empty()) settings.provider_kinds[name] = provider.kind();
  }
  const std::lock_guard lock(mutex_);
  settings_ = std::make_shared<const ProbeSettings>(std::move(settings));
}

std::unique_ptr<RunProbe> Recorder::Begin(const std::string& agent_id, const Metadata& metadata) {
  std::unique_lock lock(mutex_);
  Sinks sinks{metrics_.get(), exporter_.get(), settings_};
  lock.unlock();
  return MakeProbe(std::move(sinks), agent_id, metadata);
}

std::string Recorder::RenderMetrics(size_t runs_in_flight) const {
  return metrics_->Render(
      {runs_in_flight, exporter_ ? exporter_->dropped() : 0, DroppedLogLines()});
}

}  // namespace tenon::telemetry
