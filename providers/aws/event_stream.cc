#include "providers/aws/event_stream.h"

#include <zlib.h>

#include <array>
#include <cstdint>

#include "absl/strings/str_cat.h"

namespace tenon::aws {
namespace {

// A frame is: total length, headers' length, checksum of those two, headers, payload, checksum.
constexpr size_t kWord = 4;
constexpr size_t kPrelude = 3 * kWord;

size_t BigEndian(std::string_view bytes) {
  size_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

bool EndsInItsChecksum(std::string_view bytes) {
  const size_t size = bytes.size() - kWord;
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), size) ==
         BigEndian(bytes.substr(size));
}

absl::Status Corrupt(absl::string_view fault) {
  return absl::DataLossError(absl::StrCat("a frame of the AWS event stream ", fault));
}

// False if a header is cut or of an unknown type.
bool ReadHeaders(std::string_view bytes, Frame& frame) {
  constexpr size_t kBytesType = 6;
  constexpr size_t kStringType = 7;
  constexpr std::array<size_t, 10> kSizeOfType = {0, 0, 1, 2, 4, 8, 0, 0, 8, 16};
  bool whole = true;
  const auto take = [&](size_t size) {
    whole = whole && size <= bytes.size();
    const std::string_view taken = bytes.substr(0, size);
    bytes.remove_prefix(taken.size());
    return taken;
  };
  while (!bytes.empty()) {
    const std::string_view name = take(BigEndian(take(1)));
    const size_t type = BigEndian(take(1));
    if (type >= kSizeOfType.size()) return false;
    const bool has_length = type == kBytesType || type == kStringType;
    const std::string_view value = take(has_length ? BigEndian(take(2)) : kSizeOfType[type]);
    if (type != kStringType) continue;
    if (name == ":message-type") frame.message_type = value;
    if (name == ":event-type") frame.event_type = value;
    if (name == ":exception-type") frame.exception_type = value;
    if (name == ":error-code") frame.error_code = value;
    if (name == ":error-message") frame.error_message = value;
  }
  return whole;
}

}  // namespace

void EventStreamDecoder::Append(std::string_view bytes) {
  buffer_.erase(0, start_);
  start_ = 0;
  buffer_.append(bytes);
}

absl::StatusOr<std::optional<Frame>> EventStreamDecoder::Next() {
  const std::string_view bytes = std::string_view(buffer_).substr(start_);
  if (bytes.size() < kPrelude) return std::nullopt;
  if (!EndsInItsChecksum(bytes.substr(0, kPrelude))) return Corrupt("has a wrong checksum");
  const size_t size = BigEndian(bytes.substr(0, kWord));
  const size_t headers_size = BigEndian(bytes.substr(kWord, kWord));
  if (size > kMaxFrameBytes) return Corrupt("is larger than the limit of 16 MiB");
  if (size < kPrelude + headers_size + kWord) return Corrupt("is shorter than its headers");
  if (bytes.size() < size) return std::nullopt;
  if (!EndsInItsChecksum(bytes.substr(0, size))) return Corrupt("has a wrong checksum");

  Frame frame;
  if (!ReadHeaders(bytes.substr(kPrelude, headers_size), frame)) {
    return Corrupt("has a malformed header");
  }
  frame.payload = bytes.substr(kPrelude + headers_size, size - kPrelude - headers_size - kWord);
  start_ += size;
  return frame;
}

}  // namespace tenon::aws
