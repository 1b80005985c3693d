#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "daemon/telemetry/trace_settings.h"
#include "providers/http/fetch.h"
#include "providers/io/loop.h"

namespace tenon::telemetry {

// Sends spans to a collector over OTLP/HTTP, in batches, from a thread of its own. Safe to share
// between threads.
class Exporter {
 public:
  explicit Exporter(TraceSettings settings);
  // Sends what is left, for up to two seconds.
  ~Exporter();

  // Takes an ended Span. It never blocks: if the queue is full, the span is dropped.
  void Add(std::string span);

  const Sampler& sampler() const { return settings_.sampler; }
  uint64_t dropped() const { return dropped_; }

 private:
  // These run on the loop.
  void Schedule(bool overdue);
  void Send(int attempt);
  void OnAnswer(int attempt, const absl::StatusOr<http::Response>& answer);

  const TraceSettings settings_;
  std::atomic<uint64_t> dropped_ = 0;
  std::mutex mutex_;
  std::deque<std::string> queue_;

  Loop loop_;
  // The spans that are being sent.
  std::vector<std::string> batch_;
  Pending step_;
  Pending last_call_;
  bool failing_ = false;
  std::thread thread_;
};

}  // namespace tenon::telemetry
