// What providers send. However the bytes are split, the result is the same and is valid UTF-8.

#include <zlib.h>

#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "providers/anthropic/codec.h"
#include "providers/aws/event_stream.h"
#include "providers/bedrock/codec.h"
#include "providers/gemini/codec.h"
#include "providers/openai_chat/codec.h"
#include "providers/openai_responses/codec.h"
#include "providers/wire/failure.h"
#include "runtime/base/text.h"
#include "tests/fuzz/target.h"

namespace tenon::fuzz {
namespace {

using Chunks = std::vector<std::string_view>;

std::string ReadEvents(const Chunks& chunks) {
  wire::SseParser parser;
  std::string events;
  const auto add = [&](const std::optional<wire::SseParser::Event>& event) {
    if (event) absl::StrAppend(&events, event->is_error ? "!" : "", Absl(event->data), "\n--\n");
    return event.has_value();
  };
  for (std::string_view chunk : chunks) {
    while (add(parser.Next(chunk))) continue;
    Require(chunk.empty());
  }
  while (add(parser.Flush())) continue;
  return events;
}

const Target kSse("sse", [](std::string_view input) {
  RequireSame(ReadEvents({input}), ReadEvents(Pieces(input)));
});

std::string BigEndian(size_t number) {
  std::string bytes;
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(number >> shift);
  return bytes;
}

// A frame with the right lengths and checksums, which a fuzzer could not guess.
std::string MakeFrame(std::string_view headers, std::string_view payload) {
  std::string frame = BigEndian(16 + headers.size() + payload.size()) + BigEndian(headers.size());
  const auto seal = [&] {
    frame += BigEndian(crc32_z(0, reinterpret_cast<const Bytef*>(frame.data()), frame.size()));
  };
  seal();
  frame.append(headers).append(payload);
  seal();
  return frame;
}

std::string ReadFrames(const Chunks& chunks) {
  aws::EventStreamDecoder decoder;
  std::string frames;
  for (const std::string_view chunk : chunks) {
    decoder.Append(chunk);
    while (true) {
      const auto next = decoder.Next();
      if (!next.ok()) return frames + next.status().ToString();
      if (!next->has_value()) break;
      const aws::Frame& frame = **next;
      for (const auto field : {frame.message_type, frame.event_type, frame.exception_type,
                               frame.error_code, frame.error_message, frame.payload}) {
        frames.append(field).append("\n");
      }
    }
  }
  return frames + (decoder.has_partial_frame() ? "cut" : "");
}

// Lets no malformed text out, and returns what the run would see.
std::string Settle(wire::Outcome& outcome) {
  if (auto* failure = std::get_if<ModelFailure>(&outcome)) {
    for (std::string* text : {&failure->code, &failure->message}) {
      wire::Scrub({}, *text);
      RequireUtf8(*text);
    }
    return absl::StrCat("failure ", failure->code, ": ", failure->message);
  }
  const ModelReply& reply = std::get<ModelReply>(outcome);
  for (const v1::Part& part : reply.message.parts()) {
    const v1::ToolCall& call = part.tool_call();
    for (const std::string& text : {part.text(), part.reasoning(), call.name(),
                                    call.arguments_json(), call.provider_call_id()}) {
      RequireUtf8(text);
    }
    if (part.has_provider_data()) RequireUtf8(part.provider_data().data_json());
  }
  RequireUtf8(reply.raw_stop);
  RequireUtf8(reply.explanation);
  return absl::StrCat(static_cast<int>(reply.stop), reply.raw_stop, reply.explanation,
                      reply.usage.SerializeAsString(), reply.message.SerializeAsString());
}

wire::Outcome Decode(const wire::Protocol& protocol, int status, const Chunks& chunks,
                     std::string& seen) {
  const std::unique_ptr<wire::Decoder> decoder = protocol.make_decoder("p");
  ModelDelta all;
  const auto collect = [&] {
    if (decoder->delta() == nullptr) return;
    for (const auto field :
         {&ModelDelta::text, &ModelDelta::reasoning, &ModelDelta::first_call_arguments}) {
      RequireUtf8(decoder->delta()->*field);
      all.*field += decoder->delta()->*field;
    }
    RequireUtf8(decoder->delta()->first_call_name);
  };
  decoder->Begin(status, {});
  for (size_t i = 0; i < chunks.size() && !decoder->done(); ++i) {
    decoder->Feed(chunks[i]);
    collect();
  }
  decoder->Close(absl::OkStatus());
  collect();
  Require(decoder->done());
  wire::Outcome outcome = decoder->Take();
  seen = absl::StrCat(Settle(outcome), "\n", all.text, "\n", all.reasoning, "\n",
                      all.first_call_arguments);
  return outcome;
}

// Whatever a provider said can be sent back to it, with the calls settled as a run settles them.
void RequireReplayable(const wire::Protocol& protocol, v1::Message said) {
  v1::Message prompt;
  prompt.set_role(v1::ROLE_USER);
  prompt.add_parts()->set_text("Hello.");
  v1::Message results;
  results.set_role(v1::ROLE_TOOL);
  for (v1::Part& part : *said.mutable_parts()) {
    if (!part.has_tool_call()) continue;
    v1::ToolCall& call = *part.mutable_tool_call();
    call.set_id(absl::StrCat("call_", results.parts_size()));
    call.set_arguments_json("{}");
    v1::ToolResult& result = *results.add_parts()->mutable_tool_result();
    result.set_call_id(call.id());
    result.set_name(call.name());
    result.set_result_json("1");
  }
  const ModelRequest request{
      .messages = {&prompt, &said, results.parts().empty() ? &prompt : &results}};
  const std::string body = protocol.encode({.provider = "p", .model = "m"}, request).body;
  RequireUtf8(body);
  json::Document document;
  Require(document.Parse(body, json::Syntax::kEnvelope).ok(), body);
}

void CheckResponse(const wire::Protocol& protocol, std::string_view body) {
  std::string whole;
  std::string split;
  Decode(protocol, 400, {body}, whole);
  wire::Outcome outcome = Decode(protocol, 200, {body}, whole);
  Decode(protocol, 200, Pieces(body), split);
  RequireSame(whole, split);
  if (auto* reply = std::get_if<ModelReply>(&outcome)) {
    RequireReplayable(protocol, std::move(reply->message));
  }
}

template <const wire::Protocol& kProtocol>
void CheckBody(std::string_view input) {
  CheckResponse(kProtocol, input);
}

const Target kAnthropic("anthropic", CheckBody<anthropic::kProtocol>);
const Target kGemini("gemini", CheckBody<gemini::kProtocol>);
const Target kChat("openai_chat", CheckBody<openai_chat::kProtocol>);
const Target kResponses("openai_responses", CheckBody<openai_responses::kProtocol>);

// The first line is a frame's headers, and the second its payload. Each other line is an event.
const Target kBedrock("bedrock", [](std::string_view input) {
  using std::string_view_literals::operator""sv;
  constexpr auto kChunk =
      "\x0b:event-type\x07\0\x05"
      "chunk\x0d:message-type\x07\0\x05"
      "event"sv;
  const auto [headers, rest] = FirstLine(input);
  const auto [payload, events] = FirstLine(rest);
  std::string body = MakeFrame(headers, payload);
  for (const std::string_view event : Lines(events)) {
    body +=
        MakeFrame(kChunk, absl::StrCat(R"({"bytes":")", absl::Base64Escape(Absl(event)), "\"}"));
  }
  body += input;
  RequireSame(ReadFrames({body}), ReadFrames(Pieces(body)));
  CheckResponse(bedrock::kProtocol, body);
});

}  // namespace
}  // namespace tenon::fuzz
