#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "daemon/telemetry/trace_context.h"

namespace tenon::telemetry {

// A span that is under way, written straight into OTLP's protobuf encoding. Text must be UTF-8.
class Span {
 public:
  // The values of OTLP's SpanKind.
  enum class Kind : uint8_t { kInternal = 1, kServer = 2, kClient = 3 };

  // `parent` is null for the root of a trace.
  Span(const TraceContext& context, const TraceContext* parent, std::string_view trace_state,
       Kind kind, std::string_view name);

  // Leaves out an empty text.
  Span& Set(std::string_view key, std::string_view text);
  Span& Set(std::string_view key, int64_t number);
  // An event with one attribute.
  Span& Note(std::string_view name, std::string_view key, std::string_view text);

  // The encoded span. `error` is its `error.type`, or empty for success.
  std::string End(std::string_view error) &&;

 private:
  std::string bytes_;
};

// An ExportTraceServiceRequest with these ended spans.
std::string EncodeExport(const std::map<std::string, std::string>& resource,
                         std::span<const std::string> spans);

}  // namespace tenon::telemetry
