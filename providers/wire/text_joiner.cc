#include "providers/wire/text_joiner.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "runtime/base/text.h"

namespace tenon::wire {
namespace {

constexpr std::string_view kReplacement = "\uFFFD";
constexpr size_t kSurrogateBytes = 3;
constexpr uint32_t kHigh = 0xD800;
constexpr uint32_t kLow = 0xDC00;

// The surrogate that `bytes` start with, or zero.
uint32_t Surrogate(std::string_view bytes) {
  if (bytes.size() < kSurrogateBytes || bytes[0] != '\xED' || (bytes[1] & 0xE0) != 0xA0 ||
      !IsContinuation(bytes[2])) {
    return 0;
  }
  return 0xD000 | (bytes[1] & 0x3F) << 6 | (bytes[2] & 0x3F);
}

bool IsHalf(uint32_t unit, uint32_t half) { return (unit & 0xFC00) == half; }

bool MayBeCompleted(std::string_view bytes) {
  if (bytes.size() == kSurrogateBytes && IsHalf(Surrogate(bytes), kHigh)) return true;
  const auto needed = static_cast<size_t>(std::countl_one(static_cast<uint8_t>(bytes[0])));
  return needed <= 4 && bytes.size() < needed &&
         std::ranges::all_of(bytes.substr(1), IsContinuation);
}

// Appends what the invalid start of `bytes` stands for, and returns how many bytes that used.
size_t Mend(std::string_view bytes, std::string& out) {
  const uint32_t first = Surrogate(bytes);
  const uint32_t second = first == 0 ? 0 : Surrogate(bytes.substr(kSurrogateBytes));
  if (!IsHalf(first, kHigh) || !IsHalf(second, kLow)) {
    out += kReplacement;
    return first == 0 ? 1 : kSurrogateBytes;
  }
  const uint32_t code = 0x10000 + ((first - kHigh) << 10) + (second - kLow);
  out += static_cast<char>(0xF0 | code >> 18);
  for (const int shift : {12, 6, 0}) out += static_cast<char>(0x80 | (code >> shift & 0x3F));
  return 2 * kSurrogateBytes;
}

}  // namespace

std::string_view TextJoiner::Append(std::string_view fragment) {
  const size_t before = text_.size();
  std::string joined;
  if (!held_.empty()) fragment = joined = std::exchange(held_, {}).append(fragment);
  while (!fragment.empty()) {
    const size_t valid = Utf8PrefixSize(fragment);
    text_ += fragment.substr(0, valid);
    fragment.remove_prefix(valid);
    if (fragment.empty()) break;
    if (MayBeCompleted(fragment)) {
      held_ = fragment;
      break;
    }
    fragment.remove_prefix(Mend(fragment, text_));
  }
  return std::string_view(text_).substr(before);
}

std::string_view TextJoiner::Flush() {
  if (held_.empty()) return {};
  held_.clear();
  text_ += kReplacement;
  return kReplacement;
}

std::string Clean(std::string_view fragment) {
  TextJoiner joiner;
  joiner.Append(fragment);
  joiner.Flush();
  return joiner.Take();
}

}  // namespace tenon::wire
