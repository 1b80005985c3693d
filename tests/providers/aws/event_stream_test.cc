#include "providers/aws/event_stream.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <zlib.h>

#include <random>
#include <vector>

namespace tenon::aws {
namespace {

using namespace std::string_literals;

std::string BigEndian(size_t value, int bytes) {
  std::string out;
  while (bytes-- > 0) out += static_cast<char>(value >> (8 * bytes));
  return out;
}

std::string Checked(const std::string& bytes) {
  return bytes +
         BigEndian(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), 4);
}

std::string Header(const std::string& name, const std::string& value) {
  return BigEndian(name.size(), 1) + name + '\7' + BigEndian(value.size(), 2) + value;
}

std::string Prelude(size_t size, size_t headers) {
  return Checked(BigEndian(size, 4) + BigEndian(headers, 4));
}

std::string Encode(const std::string& headers, const std::string& payload) {
  return Checked(Prelude(16 + headers.size() + payload.size(), headers.size()) + headers + payload);
}

absl::Status Fault(const std::string& bytes) {
  EventStreamDecoder decoder;
  decoder.Append(bytes);
  return decoder.Next().status();
}

TEST(EventStreamTest, FindsTheSameFramesHoweverTheBytesAreSplit) {
  // One header of every other type: true, false, 1, 2, 4 and 8 bytes, blob, time, UUID.
  const std::string others = "\1a\0\1b\1\1c\0021\1d\00312\1e\0041234\1f\00512345678\1g\6\0\2xy"s +
                             "\1h\01012345678\1i\0110123456789abcdef";
  const std::string stream =
      Encode(others + Header(":message-type", "event") + Header(":event-type", "chunk"), "one") +
      Encode("", "") +
      Encode(Header(":exception-type", "throttling") + Header(":message-type", "exception"), "{}");
  for (size_t step = 1; step <= stream.size(); ++step) {
    EventStreamDecoder decoder;
    std::vector<std::string> seen;
    for (size_t at = 0; at < stream.size(); at += step) {
      decoder.Append(stream.substr(at, step));
      while (const std::optional<Frame> frame = decoder.Next().value()) {
        seen.push_back(std::string(frame->message_type) + "/" + std::string(frame->event_type) +
                       std::string(frame->exception_type) + "/" + std::string(frame->payload));
      }
    }
    ASSERT_THAT(seen, testing::ElementsAre("event/chunk/one", "//", "exception/throttling/{}"));
    EXPECT_FALSE(decoder.has_partial_frame());
  }
}

TEST(EventStreamTest, NoticesACutFrame) {
  EventStreamDecoder decoder;
  decoder.Append(Encode("", "payload").substr(0, 20));
  EXPECT_FALSE(decoder.Next().value());
  EXPECT_TRUE(decoder.has_partial_frame());
}

TEST(EventStreamTest, NoticesAnyFlippedBit) {
  const std::string frame = Encode(Header(":message-type", "event"), "payload");
  for (size_t bit = 0; bit < frame.size() * 8; ++bit) {
    std::string damaged = frame;
    damaged[bit / 8] ^= static_cast<char>(1 << bit % 8);
    EXPECT_TRUE(absl::IsDataLoss(Fault(damaged))) << bit;
  }
}

TEST(EventStreamTest, RefusesImpossibleLengthsFromThePreludeAlone) {
  EXPECT_THAT(Fault(Prelude(EventStreamDecoder::kMaxFrameBytes + 1, 0)).ToString(),
              testing::HasSubstr("16 MiB"));
  EXPECT_TRUE(absl::IsDataLoss(Fault(Prelude(15, 0))));
  EXPECT_TRUE(absl::IsDataLoss(Fault(Prelude(100, 0xFFFFFFFF))));
}

TEST(EventStreamTest, RefusesCutHeadersAndSurvivesRandomOnes) {
  const std::string header = Header(":message-type", "event");
  for (size_t size = 1; size < header.size(); ++size) {
    EXPECT_TRUE(absl::IsDataLoss(Fault(Encode(header.substr(0, size), "payload")))) << size;
  }
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    std::string headers(random() % 24, '\0');
    for (char& byte : headers) byte = static_cast<char>(random() % 12);
    const absl::Status status = Fault(Encode(headers, ""));
    EXPECT_TRUE(status.ok() || absl::IsDataLoss(status));
  }
}

}  // namespace
}  // namespace tenon::aws
