#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>

#include "daemon/telemetry/probe.h"

namespace tenon::v1 {
class Config;
}

namespace tenon::telemetry {

// The daemon's telemetry: a log line for each run, spans if the environment names a collector, and
// metrics if they are asked for. Destroying it sends the spans that are left.
class Recorder : public Telemetry {
 public:
  Recorder(const v1::Config& config, bool with_metrics);
  ~Recorder() override;

  // Tells it of a reload. `config` is null if that failed.
  void Reloaded(const v1::Config* config);

  std::unique_ptr<RunProbe> Begin(const std::string& agent_id, const Metadata& metadata) override;

  // Needs `with_metrics`, and one thread at a time.
  std::string RenderMetrics(size_t runs_in_flight) const;

 private:
  void Configure(const v1::Config& config);

  std::unique_ptr<Metrics> metrics_;
  std::unique_ptr<Exporter> exporter_;
  std::mutex mutex_;
  std::shared_ptr<const ProbeSettings> settings_;
};

}  // namespace tenon::telemetry
