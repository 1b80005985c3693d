#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/contracts/tool.h"
#include "tenon/v1/event.pb.h"

namespace tenon {

// Hears what one run does, on its worker thread. When the probe is destroyed, whatever has not
// ended was cancelled.
class RunProbe {
 public:
  virtual ~RunProbe() = default;
  virtual void ModelStarted(const std::string& provider, const std::string& model) = 0;
  // The request has left the provider's queue.
  virtual void ModelSent() = 0;
  // `error` is a short code, or empty for a whole reply.
  virtual void ModelEnded(const v1::Usage& usage, std::string_view error) = 0;
  // `metadata` goes to the tool, so the probe may put its trace context there. The call ends with
  // its `tool_result` event.
  virtual void ToolStarted(const v1::ToolCall& call, Metadata& metadata) = 0;
  // Every event of the run, whether or not the caller streams.
  virtual void Saw(const v1::RunEvent& event) = 0;
};

// Metrics, traces and logs. Safe to share between threads.
class Telemetry {
 public:
  virtual ~Telemetry() = default;
  // `agent_id` is empty unless the agent is one of the config file's, so its values are bounded.
  virtual std::unique_ptr<RunProbe> Begin(const std::string& agent_id,
                                          const Metadata& metadata) = 0;
};

}  // namespace tenon
