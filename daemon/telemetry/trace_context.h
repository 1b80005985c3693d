#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace tenon::telemetry {

// What a W3C `traceparent` header says.
struct TraceContext {
  // Nothing if the header is malformed.
  static std::optional<TraceContext> Parse(std::string_view traceparent);
  // The first span of a new trace.
  static TraceContext Random();

  // A new span of the same trace.
  TraceContext Child() const;
  std::string Traceparent() const;
  std::string TraceIdHex() const;

  std::array<char, 16> trace_id{};
  std::array<char, 8> span_id{};
  bool sampled = false;
};

}  // namespace tenon::telemetry
