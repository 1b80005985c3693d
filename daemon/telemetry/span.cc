#include "daemon/telemetry/span.h"

#include <array>

#include "absl/time/clock.h"
#include "google/protobuf/io/coded_stream.h"

namespace tenon::telemetry {
namespace {

using Coder = google::protobuf::io::CodedOutputStream;

// Field numbers of the messages in opentelemetry/proto.
enum SpanField : uint8_t {
  kTraceId = 1,
  kSpanId = 2,
  kTraceState = 3,
  kParentSpanId = 4,
  kName = 5,
  kKind = 6,
  kStartTime = 7,
  kEndTime = 8,
  kAttributes = 9,
  kEvents = 11,
  kStatus = 15,
};
enum EventField : uint8_t { kEventTime = 1, kEventName = 2, kEventAttributes = 3 };
enum KeyValueField : uint8_t { kKey = 1, kValue = 2 };
enum AnyValueField : uint8_t { kStringValue = 1, kIntValue = 3 };
enum ScopeField : uint8_t { kScopeName = 1, kScopeVersion = 2 };
enum ScopeSpansField : uint8_t { kScope = 1, kSpans = 2 };
enum ResourceSpansField : uint8_t { kResource = 1, kScopeSpans = 2 };
constexpr int kResourceAttributes = 1;
constexpr int kResourceSpans = 1;
constexpr int kStatusCode = 3;
constexpr int kStatusError = 2;

// Appends protobuf fields to a string.
class Fields {
 public:
  explicit Fields(std::string& out) : out_(out) {}

  Fields& Number(int field, uint64_t value) { return Varint(field << 3).Varint(value); }

  Fields& Bytes(int field, std::span<const char> bytes) {
    Varint((field << 3) | 2).Varint(bytes.size()).out_.append(bytes.data(), bytes.size());
    return *this;
  }

  Fields& Now(int field) {
    Varint((field << 3) | 1);
    return Take(Coder::WriteLittleEndian64ToArray(absl::GetCurrentTimeNanos(), scratch_.data()));
  }

  Fields& Attribute(int field, std::string_view key, const std::string& any_value) {
    std::string pair;
    Fields(pair).Bytes(kKey, key).Bytes(kValue, any_value);
    return Bytes(field, pair);
  }

 private:
  Fields& Varint(uint64_t value) {
    return Take(Coder::WriteVarint64ToArray(value, scratch_.data()));
  }

  Fields& Take(const uint8_t* end) {
    out_.append(reinterpret_cast<const char*>(scratch_.data()), end - scratch_.data());
    return *this;
  }

  std::string& out_;
  std::array<uint8_t, 10> scratch_;
};

// A message that has one field.
std::string Only(int field, std::string_view bytes) {
  std::string message;
  Fields(message).Bytes(field, bytes);
  return message;
}

std::string Only(int field, uint64_t number) {
  std::string message;
  Fields(message).Number(field, number);
  return message;
}

}  // namespace

Span::Span(const TraceContext& context, const TraceContext* parent, std::string_view trace_state,
           Kind kind, std::string_view name) {
  bytes_.reserve(512);
  Fields span(bytes_);
  span.Bytes(kTraceId, context.trace_id).Bytes(kSpanId, context.span_id);
  if (!trace_state.empty()) span.Bytes(kTraceState, trace_state);
  if (parent != nullptr) span.Bytes(kParentSpanId, parent->span_id);
  span.Bytes(kName, name).Number(kKind, static_cast<uint64_t>(kind)).Now(kStartTime);
}

Span& Span::Set(std::string_view key, std::string_view text) {
  if (!text.empty()) Fields(bytes_).Attribute(kAttributes, key, Only(kStringValue, text));
  return *this;
}

Span& Span::Set(std::string_view key, int64_t number) {
  Fields(bytes_).Attribute(kAttributes, key, Only(kIntValue, number));
  return *this;
}

Span& Span::Note(std::string_view name, std::string_view key, std::string_view text) {
  std::string event;
  Fields(event).Now(kEventTime).Bytes(kEventName, name);
  Fields(event).Attribute(kEventAttributes, key, Only(kStringValue, text));
  Fields(bytes_).Bytes(kEvents, event);
  return *this;
}

std::string Span::End(std::string_view error) && {
  Set("error.type", error);
  if (!error.empty()) Fields(bytes_).Bytes(kStatus, Only(kStatusCode, kStatusError));
  Fields(bytes_).Now(kEndTime);
  return std::move(bytes_);
}

std::string EncodeExport(const std::map<std::string, std::string>& resource,
                         std::span<const std::string> spans) {
  std::string attributes;
  for (const auto& [key, text] : resource) {
    Fields(attributes).Attribute(kResourceAttributes, key, Only(kStringValue, text));
  }
  std::string scope_spans =
      Only(kScope, Only(kScopeName, "tenon") + Only(kScopeVersion, TENON_VERSION));
  for (const std::string& span : spans) Fields(scope_spans).Bytes(kSpans, span);
  return Only(kResourceSpans, Only(kResource, attributes) + Only(kScopeSpans, scope_spans));
}

}  // namespace tenon::telemetry
