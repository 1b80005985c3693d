// Prints the CPU that each protocol's decoder takes per streamed byte and per event. Each reply has
// the same text, four characters an event, in envelopes shaped like the vendor's. One read holds
// one event, as it does when a model is slower than the network.

#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "providers/registry/kinds.h"

namespace tenon {
namespace {

constexpr int kDeltas = 500;
constexpr absl::string_view kPiece = "word";

// In an event, PIECE stands for one delta's text and WHOLE for all of it.
struct Shape {
  std::string_view kind;
  std::vector<std::string> before;
  std::string delta;
  std::vector<std::string> after;
};

std::string ChatChunk(absl::string_view rest) {
  return absl::StrCat(
      R"({"id":"chatcmpl-0123456789abcdefghijklmnopqrs","object":"chat.completion.chunk",)"
      R"("created":1790000000,"model":"gpt-4.1-mini","system_fingerprint":"fp_0123456789",)",
      rest, "}");
}

std::string GeminiChunk(absl::string_view text, absl::string_view finish) {
  return absl::StrCat(
      R"({"candidates":[{"content":{"parts":[{"text":")", text, R"("}],"role":"model"},)", finish,
      R"("index":0}],"usageMetadata":{"promptTokenCount":90,"candidatesTokenCount":12,)"
      R"("totalTokenCount":102,"promptTokensDetails":[{"modality":"TEXT","tokenCount":90}]},)"
      R"("modelVersion":"gemini-3-flash","responseId":"0123456789abcdefghijkl"})");
}

Shape Claude(std::string_view kind) {
  return {
      kind,
      {R"({"type":"message_start","message":{"content":[],"usage":{"input_tokens":90}}})",
       R"({"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}})"},
      R"({"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"PIECE"}})",
      {R"({"type":"content_block_stop","index":0})",
       R"({"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{}})",
       R"({"type":"message_stop"})"}};
}

std::vector<Shape> Shapes() {
  const std::string item =
      R"({"type":"message","content":[{"type":"output_text","text":"WHOLE"}]})";
  return {
      {"openai/chat",
       {},
       ChatChunk(R"("choices":[{"index":0,"delta":{"content":"PIECE"},"logprobs":null,)"
                 R"("finish_reason":null}],"usage":null)"),
       {ChatChunk(R"("choices":[{"index":0,"delta":{},"finish_reason":"stop"}])"), "[DONE]"}},
      {"openai",
       {R"({"type":"response.output_item.added","output_index":0,"item":{"type":"message"}})"},
       R"({"type":"response.output_text.delta","sequence_number":104,"item_id":"msg_0123456789abc)"
       R"(def0123456789abcdef0123456789abcdef01","output_index":0,"content_index":0,)"
       R"("delta":"PIECE","logprobs":[],"obfuscation":"0123456789ab"})",
       {R"({"type":"response.output_text.done","output_index":0,"text":"WHOLE"})",
        R"({"type":"response.output_item.done","output_index":0,"item":)" + item + "}",
        R"({"type":"response.completed","response":{"output":[)" + item + "]}}"}},
      Claude("anthropic"),
      Claude("anthropic/bedrock"),
      {"gemini", {}, GeminiChunk("PIECE", ""), {GeminiChunk("", R"("finishReason":"STOP",)")}},
  };
}

void AppendBigEndian(size_t value, int bytes, std::string& out) {
  while (bytes-- > 0) out += static_cast<char>(value >> (8 * bytes));
}

std::string BedrockFrame(const std::string& event) {
  std::string headers;
  for (const auto& [name, value] : {std::pair<std::string, std::string>(":event-type", "chunk"),
                                    {":content-type", "application/json"},
                                    {":message-type", "event"}}) {
    headers += static_cast<char>(name.size()) + name + '\7';
    AppendBigEndian(value.size(), 2, headers);
    headers += value;
  }
  const std::string payload = absl::StrCat(R"({"bytes":")", absl::Base64Escape(event),
                                           R"(","p":"abcdefghijklmnopqrstuv"})");
  std::string frame;
  const auto append_checksum = [&frame] {
    AppendBigEndian(crc32_z(0, reinterpret_cast<const Bytef*>(frame.data()), frame.size()), 4,
                    frame);
  };
  AppendBigEndian(16 + headers.size() + payload.size(), 4, frame);
  AppendBigEndian(headers.size(), 4, frame);
  append_checksum();
  frame += headers + payload;
  append_checksum();
  return frame;
}

std::vector<std::string> Reads(const Shape& shape, const std::string& whole) {
  std::vector<std::string> reads = shape.before;
  reads.insert(reads.end(), kDeltas, shape.delta);
  reads.insert(reads.end(), shape.after.begin(), shape.after.end());
  for (std::string& read : reads) {
    const std::string event = absl::StrReplaceAll(read, {{"PIECE", kPiece}, {"WHOLE", whole}});
    constexpr std::string_view kTyped = R"({"type":")";
    read.clear();
    if (event.starts_with(kTyped)) {
      const std::string rest = event.substr(kTyped.size());
      read = "event: " + rest.substr(0, rest.find('"')) + "\n";
    }
    read =
        shape.kind == "anthropic/bedrock" ? BedrockFrame(event) : read + "data: " + event + "\n\n";
  }
  return reads;
}

// Nanoseconds of CPU for one reply.
double Measure(const Shape& shape, const std::vector<std::string>& reads,
               const std::string& whole) {
  constexpr int kReplies = 20;
  const ProviderKind& kind = *std::ranges::find(AllKinds(), shape.kind, &ProviderKind::name);
  const std::clock_t start = std::clock();
  for (int i = 0; i < kReplies; ++i) {
    const auto decoder = kind.protocol->make_decoder("bench");
    decoder->Begin(200, {});
    for (const std::string& read : reads) decoder->Feed(read);
    decoder->Close(absl::OkStatus());
    if (std::get<ModelReply>(decoder->Take()).message.parts(0).text() != whole) std::abort();
  }
  return 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / kReplies;
}

void Run() {
  constexpr int kRounds = 31;
  std::string whole;
  for (int i = 0; i < kDeltas; ++i) absl::StrAppend(&whole, kPiece);
  const std::vector<Shape> shapes = Shapes();
  // Rounds take turns, so that a busy moment falls on every protocol.
  std::vector<std::vector<double>> times(shapes.size());
  for (int round = 0; round < kRounds; ++round) {
    for (size_t i = 0; i < shapes.size(); ++i) {
      times[i].push_back(Measure(shapes[i], Reads(shapes[i], whole), whole));
    }
  }
  std::printf("| Protocol | Bytes an event | ns an event | ns a byte | Against openai/chat |\n");
  std::printf("| --- | --- | --- | --- | --- |\n");
  double baseline = 0;
  for (size_t i = 0; i < shapes.size(); ++i) {
    std::ranges::sort(times[i]);
    const double median = times[i][kRounds / 2];
    double bytes = 0;
    for (const std::string& read : Reads(shapes[i], whole)) bytes += read.size();
    if (i == 0) baseline = median / bytes;
    std::printf("| %s | %.0f | %.0f | %.2f | %.2fx |\n", std::string(shapes[i].kind).c_str(),
                bytes / kDeltas, median / kDeltas, median / bytes, median / bytes / baseline);
  }
}

}  // namespace
}  // namespace tenon

int main() { tenon::Run(); }
