#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/base/time.h"

namespace tenon::v1 {
class StructuredOutputError;
class Usage;
}  // namespace tenon::v1

namespace tenon::telemetry {

// The Prometheus metrics. Safe to share between threads.
//
// Names of models and tools may come from requests, so each agent has room for a limited number,
// and the rest count as kOther. Every other argument must have a bounded set of values.
class Metrics {
 public:
  static constexpr std::string_view kOther = "(other)";

  struct ModelCall {
    std::string_view agent;
    std::string_view provider;
    std::string_view model;
  };

  // What is measured when it is asked for.
  struct Readings {
    size_t runs_in_flight = 0;
    uint64_t dropped_spans = 0;
    uint64_t dropped_log_lines = 0;
  };

  Metrics();
  ~Metrics();

  // `attempts` is zero for a run that never came to an answer.
  void RunEnded(std::string_view agent, std::string_view outcome, Duration time, uint32_t attempts);
  void OutputRejected(std::string_view agent, std::string_view phase,
                      const v1::StructuredOutputError& error);
  void QueueChanged(std::string_view provider, int change);
  void ModelEnded(ModelCall call, std::string_view result, Duration time, const v1::Usage& usage);
  void ToolEnded(std::string_view agent, std::string_view tool, std::string_view result,
                 Duration time);
  void ToolNotRun(std::string_view agent);
  void Reloaded(bool ok);

  // In Prometheus's text format.
  std::string Render(const Readings& readings) const;

 private:
  struct Parts;
  const std::unique_ptr<Parts> parts_;
};

}  // namespace tenon::telemetry
