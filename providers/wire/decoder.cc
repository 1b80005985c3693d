#include "providers/wire/decoder.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "providers/wire/failure.h"
#include "runtime/base/text.h"

namespace tenon::wire {
namespace {

using Kind = ModelFailure::Kind;

constexpr size_t kMaxErrorBytes = size_t{1} << 20;

bool IsError(json::Value payload) {
  return std::ranges::any_of(payload.members(), [](const json::Member& member) {
    if (member.key == "error") {
      return !member.value.members().empty() || !member.value.string().empty();
    }
    return member.value.string() == "error" && (member.key == "type" || member.key == "object");
  });
}

}  // namespace

void Decoder::Begin(int status, const http::Headers& headers) {
  status_ = status;
  is_web_page_ = http::Find(headers, "content-type").starts_with("text/html");
  if (status / 100 == 2) return;
  body_ = Body::kError;
  headers_ = headers;
}

void Decoder::Feed(std::string_view bytes) {
  reply_.ClearDelta();
  // Servers mislabel their bodies, but neither kind of stream can start with a bracket.
  if (body_ == Body::kUnknown) {
    bytes.remove_prefix(std::min(bytes.size(), bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF")));
    if (bytes.empty()) return;
    body_ = bytes[0] == '{' || bytes[0] == '[' ? Body::kWhole : Body::kStream;
  }
  if (body_ == Body::kStream) {
    ReadStream(bytes);
  } else {
    buffer_ += bytes;
  }
  if (done()) return;
  if (body_ == Body::kError && buffer_.size() > kMaxErrorBytes) ReadErrorBody();
  if (sse_.overflowed() || buffer_.size() > SseParser::kMaxEventBytes) {
    Fail(Kind::kPermanent, "reply_too_large",
         absl::StrCat("one event of the reply is over the limit of ",
                      SseParser::kMaxEventBytes >> 20, " MiB"));
  }
}

void Decoder::ReadStream(std::string_view bytes) {
  while (!done()) {
    const std::optional<SseParser::Event> event = sse_.Next(bytes);
    if (!event) return;
    ReadEvent(event->data, event->is_error);
  }
}

void Decoder::ReadEvent(std::string_view text, bool is_error) {
  if (text.starts_with("[DONE]")) return OnDoneMarker();
  if (const absl::Status parsed = payloads_.Parse(text); !parsed.ok()) {
    if (is_error) return Fail(MakeFailure(0, "", text));
    return Fail(Kind::kTransient, "bad_stream",
                absl::StrCat("an event of the reply is ", parsed.message()));
  }
  OnEvent(payloads_.root());
  CheckFor(payloads_.root(), is_error);
}

// An error or a limit overrules whatever else the payload said.
void Decoder::CheckFor(json::Value payload, bool is_error) {
  if (is_error || IsError(payload)) {
    Fail(ReadFailure(0, payload));
  } else if (reply_.overflowed()) {
    Fail(Kind::kPermanent, "reply_too_large",
         absl::StrCat("the reply is over the limit of ", ReplyBuilder::kMaxBytes >> 20, " MiB or ",
                      ReplyBuilder::kMaxBlocks, " parts"));
  }
}

void Decoder::Close(const absl::Status& transport) {
  reply_.ClearDelta();
  if (done()) return;
  if (body_ == Body::kError) return ReadErrorBody();
  if (!transport.ok()) {
    return Fail(absl::IsUnavailable(transport) ? Kind::kTransient : Kind::kPermanent, "connection",
                std::string(transport.message()));
  }
  if (body_ == Body::kWhole) ReadWhole();
  if (body_ == Body::kStream) CloseStream();
  if (done()) return;
  if (is_web_page_ || body_ == Body::kWhole) {
    return Fail(Kind::kPermanent, "bad_response",
                "the response is not a model's reply; check the provider's kind and base_url");
  }
  Fail(Kind::kTransient, "cut_stream", "the reply ended before its end marker");
}

void Decoder::CloseStream() {
  while (!done()) {
    const std::optional<SseParser::Event> event = sse_.Flush();
    if (!event) return OnStreamEnd();
    ReadEvent(event->data, event->is_error);
  }
}

void Decoder::ReadWhole() {
  if (const absl::Status parsed = payloads_.Parse(buffer_); !parsed.ok()) {
    return Fail(Kind::kTransient, "bad_response", absl::StrCat("the reply is ", parsed.message()));
  }
  OnWhole(payloads_.root());
  CheckFor(payloads_.root(), false);
}

void Decoder::ReadErrorBody() {
  ModelFailure failure;
  if (status_ / 100 == 3) {
    failure = MakeFailure(status_, "redirect", "redirects are not followed; correct the base_url");
  } else if (payloads_.Parse(buffer_).ok()) {
    failure = ReadFailure(status_, payloads_.root());
  } else {
    // Broken JSON may hold the model's output, and markup helps nobody.
    failure = MakeFailure(status_, "", is_web_page_ || buffer_.starts_with('{') ? "" : buffer_);
  }
  if (const std::string_view type = http::Find(headers_, "x-amzn-errortype"); !type.empty()) {
    failure.code = type.substr(0, type.find(':'));
  }
  ApplyRetryHeaders(headers_, failure);
  Fail(std::move(failure));
}

void Decoder::End(StopReason stop, std::string_view raw_stop, std::string_view explanation) {
  reply_.Flush();
  outcome_ =
      ModelReply{.stop = stop, .raw_stop = Clean(raw_stop), .explanation = Clean(explanation)};
}

void Decoder::Fail(ModelFailure failure) {
  // Groq and Azure report these ends of a reply as errors.
  if (failure.code == "tool_use_failed") {
    End(StopReason::kMalformedCall, failure.code, failure.message);
  } else if (failure.code == "content_filter" || failure.code == "content_policy_violation") {
    End(StopReason::kRefusal, failure.code, failure.message);
  } else {
    outcome_ = std::move(failure);
  }
}

void Decoder::Fail(Kind kind, std::string code, std::string message) {
  outcome_ = ModelFailure{.kind = kind, .message = std::move(message), .code = std::move(code)};
}

uint64_t Decoder::TokenCount(json::Value count, uint64_t otherwise) {
  constexpr int64_t kMost = int64_t{1} << 40;
  const int64_t number = count.integer(-1);
  return number < 0 || number > kMost ? otherwise : static_cast<uint64_t>(number);
}

Outcome Decoder::Take() {
  const Tokens tokens = tokens_.value_or(Tokens());
  v1::Usage usage;
  usage.set_input_tokens(tokens.input);
  usage.set_output_tokens(tokens.output);
  usage.set_cache_read_tokens(tokens.cache_read);
  usage.set_cache_write_tokens(tokens.cache_write);
  usage.set_reasoning_tokens(tokens.reasoning);
  if (auto* reply = std::get_if<ModelReply>(&*outcome_)) {
    reply->message = reply_.TakeMessage(provider_, reply->stop == StopReason::kEnd);
    usage.set_incomplete(!tokens_);
    reply->usage = std::move(usage);
  } else {
    usage.set_incomplete(status_ / 100 == 2);
    std::get<ModelFailure>(*outcome_).usage = std::move(usage);
  }
  return std::move(*outcome_);
}

}  // namespace tenon::wire
