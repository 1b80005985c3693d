#include "providers/bedrock/codec.h"

#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "providers/anthropic/codec.h"
#include "providers/anthropic/decoder.h"
#include "providers/aws/event_stream.h"
#include "providers/aws/sigv4.h"
#include "providers/wire/failure.h"
#include "runtime/base/text.h"

namespace tenon::bedrock {
namespace {

class FrameDecoder : public anthropic::MessagesDecoder {
 public:
  using MessagesDecoder::MessagesDecoder;

 private:
  void ReadStream(std::string_view bytes) override {
    frames_.Append(bytes);
    while (!done()) {
      const absl::StatusOr<std::optional<aws::Frame>> frame = frames_.Next();
      if (!frame.ok()) return Corrupt(frame.status().message());
      if (!frame->has_value()) return;
      if (!ReadPlainChunk(**frame)) ReadFrame(**frame);
    }
  }

  // Nearly every frame is a chunk that starts the same way, and needs no parse of its envelope.
  bool ReadPlainChunk(const aws::Frame& frame) {
    constexpr std::string_view kStart = R"({"bytes":")";
    if (frame.event_type != "chunk" || !frame.payload.starts_with(kStart)) return false;
    const std::string_view rest = frame.payload.substr(kStart.size());
    if (!absl::Base64Unescape(Absl(rest.substr(0, rest.find('"'))), &event_)) return false;
    ReadEvent(event_);
    return true;
  }

  void ReadFrame(const aws::Frame& frame) {
    if (frame.message_type == "error") {
      return Fail(wire::MakeFailure(0, frame.error_code, frame.error_message));
    }
    envelope_.Parse(frame.payload, json::Syntax::kEnvelope).IgnoreError();
    const json::Value payload = envelope_.root();
    if (frame.message_type == "exception") {
      const json::Value message = payload[payload["Message"].exists() ? "Message" : "message"];
      return Fail(wire::MakeFailure(0, frame.exception_type, message.string()));
    }
    if (frame.event_type != "chunk") return;
    if (!absl::Base64Unescape(Absl(payload["bytes"].string()), &event_)) {
      return Corrupt("a chunk is not base64");
    }
    ReadEvent(event_);
  }

  void Corrupt(absl::string_view why) {
    Fail(ModelFailure::Kind::kTransient, "bad_stream", absl::StrCat("the reply is corrupt: ", why));
  }

  aws::EventStreamDecoder frames_;
  json::Document envelope_;
  std::string event_;
};

}  // namespace

wire::Encoded Encode(const wire::Target& target, const ModelRequest& request) {
  wire::Encoded encoded{.path = absl::StrCat("/model/", aws::UriEncode(target.model),
                                             "/invoke-with-response-stream")};
  json::Writer out(encoded.body);
  out.BeginObject().Key("anthropic_version").String("bedrock-2023-05-31");
  const std::string_view beta = anthropic::WriteRequestFields(target, request, out);
  if (!beta.empty()) out.Key("anthropic_beta").BeginArray().String(beta).EndArray();
  out.EndObject();
  return encoded;
}

std::unique_ptr<wire::Decoder> MakeDecoder(std::string_view provider) {
  return std::make_unique<FrameDecoder>(provider);
}

// Encoding leaves `.` and `..` as they are, and they would change the path.
bool AcceptsModel(std::string_view name) { return !name.starts_with('.'); }

}  // namespace tenon::bedrock
