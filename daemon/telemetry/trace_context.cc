#include "daemon/telemetry/trace_context.h"

#include <cstdint>
#include <cstring>
#include <span>

#include "absl/random/random.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"

namespace tenon::telemetry {
namespace {

void Randomize(std::span<char> id) {
  thread_local absl::BitGen random;
  for (size_t at = 0; at < id.size(); at += sizeof(uint64_t)) {
    const uint64_t word = absl::Uniform<uint64_t>(random, 1, UINT64_MAX);
    std::memcpy(&id[at], &word, sizeof word);
  }
}

std::string Hex(std::span<const char> id) { return absl::BytesToHexString({id.data(), id.size()}); }

bool ReadHex(std::string_view digits, std::span<char> bytes) {
  if (digits.find_first_not_of("0123456789abcdef") != std::string_view::npos) return false;
  absl::HexStringToBytes(Absl(digits)).copy(bytes.data(), bytes.size());
  return true;
}

bool ReadId(std::string_view digits, std::span<char> id) {
  return digits.find_first_not_of('0') != std::string_view::npos && ReadHex(digits, id);
}

}  // namespace

std::optional<TraceContext> TraceContext::Parse(std::string_view text) {
  constexpr size_t kSize = 55;
  if (text.size() < kSize || text[2] != '-' || text[35] != '-' || text[52] != '-') return {};
  // A later version may add fields.
  if (text.size() > kSize && (text.starts_with("00") || text[kSize] != '-')) return {};
  TraceContext context;
  std::array<char, 1> version{};
  std::array<char, 1> flags{};
  if (text.starts_with("ff") || !ReadHex(text.substr(0, 2), version) ||
      !ReadId(text.substr(3, 32), context.trace_id) ||
      !ReadId(text.substr(36, 16), context.span_id) || !ReadHex(text.substr(53, 2), flags)) {
    return {};
  }
  context.sampled = (flags[0] & 1) != 0;
  return context;
}

TraceContext TraceContext::Random() {
  TraceContext context;
  Randomize(context.trace_id);
  return context.Child();
}

TraceContext TraceContext::Child() const {
  TraceContext child = *this;
  Randomize(child.span_id);
  return child;
}

std::string TraceContext::Traceparent() const {
  return absl::StrCat("00-", Hex(trace_id), "-", Hex(span_id), sampled ? "-01" : "-00");
}

std::string TraceContext::TraceIdHex() const { return Hex(trace_id); }

}  // namespace tenon::telemetry
