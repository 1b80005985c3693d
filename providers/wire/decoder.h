#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "absl/status/status.h"
#include "providers/http/client.h"
#include "providers/wire/reply_builder.h"
#include "providers/wire/sse.h"
#include "runtime/contracts/model.h"
#include "runtime/json/series.h"

namespace tenon::wire {

using Outcome = std::variant<ModelReply, ModelFailure>;

// Turns one HTTP response into deltas and an outcome, without I/O. This class deals with the
// status, framing, limits and errors; a subclass knows one protocol's events.
class Decoder {
 public:
  // `provider` marks the reply's ProviderData, and must outlive the decoder.
  explicit Decoder(std::string_view provider) : provider_(provider) {}
  virtual ~Decoder() = default;

  void Begin(int status, const http::Headers& headers);
  void Feed(std::string_view bytes);
  // The body ended, or `transport` says why not. The decoder is then done.
  void Close(const absl::Status& transport);

  // What the last Feed or Close added; null if it made no progress.
  const ModelDelta* delta() const { return reply_.delta(); }
  bool done() const { return outcome_.has_value(); }
  // Once done. A provider's words in it have yet to be scrubbed.
  Outcome Take();

 protected:
  // One event of a stream.
  virtual void OnEvent(json::Value event) = 0;
  // A successful body that is one JSON value.
  virtual void OnWhole(json::Value body) = 0;
  // A `[DONE]` event.
  virtual void OnDoneMarker() {}
  // The clean end of a stream that has not reached an outcome.
  virtual void OnStreamEnd() {}
  // Splits a stream into events for ReadEvent. By default they are server-sent events.
  virtual void ReadStream(std::string_view bytes);

  void ReadEvent(std::string_view text, bool is_error = false);

  void End(StopReason stop, std::string_view raw_stop, std::string_view explanation = {});
  void Fail(ModelFailure failure);
  // A failure that Tenon found, and that the provider did not report.
  void Fail(ModelFailure::Kind kind, std::string code, std::string message);

  ReplyBuilder& reply() { return reply_; }

  // The provider's latest counts, which replace earlier ones.
  struct Tokens {
    uint64_t input = 0;
    uint64_t output = 0;
    uint64_t cache_read = 0;
    uint64_t cache_write = 0;
    uint64_t reasoning = 0;
  };
  void SetUsage(const Tokens& tokens) { tokens_ = tokens; }
  // Reads a count. One that is missing or absurd is `otherwise`.
  static uint64_t TokenCount(json::Value count, uint64_t otherwise = 0);

 private:
  enum class Body : uint8_t { kUnknown, kStream, kWhole, kError };

  void CloseStream();
  void ReadWhole();
  void ReadErrorBody();
  void CheckFor(json::Value payload, bool is_error);

  std::string_view provider_;
  Body body_ = Body::kUnknown;
  int status_ = 0;
  bool is_web_page_ = false;
  // Kept for an error status only.
  http::Headers headers_;
  std::string buffer_;
  SseParser sse_;
  json::Series payloads_;
  ReplyBuilder reply_;
  std::optional<Tokens> tokens_;
  std::optional<Outcome> outcome_;
};

}  // namespace tenon::wire
