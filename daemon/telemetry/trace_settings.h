#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "daemon/telemetry/trace_context.h"
#include "providers/http/client.h"
#include "runtime/base/time.h"

namespace tenon::telemetry {

struct Sampler {
  // Whether to record a run whose own span is `span`. `parent` may be null.
  bool Takes(const TraceContext& span, const TraceContext* parent) const;

  bool parent_based = true;
  double ratio = 1;
};

struct TraceSettings {
  // Reads OpenTelemetry's variables. Nothing if they ask for no traces. As its specification
  // demands, a bad value is logged and stops nothing: a sidecar inherits variables meant for
  // others.
  static std::optional<TraceSettings> FromEnvironment();

  // Without its body.
  http::Request request;
  std::map<std::string, std::string> resource;
  Sampler sampler;
  Duration timeout;
  Duration delay;
  size_t max_queue = 0;
  size_t max_batch = 0;
};

}  // namespace tenon::telemetry
