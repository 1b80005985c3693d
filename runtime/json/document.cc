#include "runtime/json/document.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"
#include "runtime/json/number.h"

namespace tenon::json {
namespace {

constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
// Zero bytes after the text, which end it and let strings be scanned a word at a time.
constexpr size_t kPadding = sizeof(uint64_t);
// Keys count too. Each takes 16 bytes twice over, however short its text.
constexpr size_t kMaxValues = 4'000'000;

bool HasRepeatedKey(std::span<const Member> members) {
  constexpr size_t kPairwiseLimit = 16;
  if (members.size() <= kPairwiseLimit) {
    for (size_t i = 1; i < members.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        if (members[i].key == members[j].key) return true;
      }
    }
    return false;
  }
  std::vector<std::string_view> keys;
  keys.reserve(members.size());
  for (const Member& member : members) keys.push_back(member.key);
  std::ranges::sort(keys);
  return std::ranges::adjacent_find(keys) != keys.end();
}

// Turns RapidJSON's events into Values. Strings and digits point into the text, parsed in place.
class Builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
 public:
  Builder(Arena& arena, bool check_keys, bool check_strings)
      : arena_(arena), check_keys_(check_keys), check_strings_(check_strings) {
    stack_.clear();
  }

  ~Builder() {
    constexpr size_t kMostKept = 65536;
    if (stack_.capacity() > kMostKept) std::vector<Value>().swap(stack_);
  }

  bool Null() { return Push(Value::Null()); }
  bool Bool(bool value) { return Push(Value::Bool(value)); }
  bool RawNumber(const char* text, size_t size, bool) { return Push(Value::Number({text, size})); }
  bool String(const char* text, size_t size, bool) {
    if (check_strings_ && !IsUtf8({text, size})) return Fail("Unpaired surrogate escape.");
    return Push(Value::String({text, size}));
  }
  bool StartArray() { return ++depth_ <= kMaxDepth || Fail("Nested deeper than 256 levels."); }
  bool StartObject() { return StartArray(); }
  bool EndArray(size_t count) { return Close(count, arena_.Array(std::span(stack_).last(count))); }
  bool EndObject(size_t count) {
    auto* members = reinterpret_cast<Member*>(arena_.Allocate(count * sizeof(Member)));
    const std::span<const Value> flat = std::span(stack_).last(2 * count);
    for (size_t i = 0; i < count; ++i) members[i] = {flat[2 * i].string(), flat[2 * i + 1]};
    if (check_keys_ && HasRepeatedKey({members, count})) return Fail("Duplicate key in an object.");
    return Close(2 * count, Value::Object({members, count}));
  }

  bool Fail(const char* fault) {
    fault_ = fault;
    return false;
  }

  Value root() const { return stack_.front(); }
  const char* fault() const { return fault_; }

 private:
  static std::vector<Value>& Scratch() {
    thread_local std::vector<Value> stack;
    return stack;
  }
  bool Push(Value value) {
    if (++values_ > kMaxValues) return Fail("More than the limit of 4,000,000 values.");
    stack_.push_back(value);
    return true;
  }
  bool Close(size_t children, Value container) {
    --depth_;
    stack_.resize(stack_.size() - children);
    return Push(container);
  }

  Arena& arena_;
  const bool check_keys_;
  const bool check_strings_;
  std::vector<Value>& stack_ = Scratch();
  size_t depth_ = 0;
  size_t values_ = 0;
  const char* fault_ = nullptr;
};

// RapidJSON refuses a high surrogate escape without its partner, and passes raw bytes through.
std::string SpellUnpairedSurrogates(std::string_view text) {
  const auto escape_at = [text](size_t at) {
    unsigned unit = 0;
    if (at + 6 > text.size() || text.substr(at, 2) != "\\u") return 0U;
    return std::from_chars(&text[at + 2], &text[at + 5] + 1, unit, 16).ptr > &text[at + 5] ? unit
                                                                                           : 0U;
  };
  std::string out;
  for (size_t at = 0; at < text.size();) {
    const unsigned unit = escape_at(at);
    if ((unit & 0xFC00) == 0xD800 && (escape_at(at + 6) & 0xFC00) != 0xDC00) {
      out += {'\xED', static_cast<char>(0x80 | (unit >> 6 & 0x3F)),
              static_cast<char>(0x80 | (unit & 0x3F))};
      at += 6;
    } else {
      const size_t size = text[at] == '\\' ? 2 : 1;
      out += text.substr(at, size);
      at += size;
    }
  }
  return out;
}

absl::Status Invalid(const char* fault, size_t offset) {
  return absl::InvalidArgumentError(absl::StrCat("invalid JSON at byte ", offset, ": ", fault));
}

}  // namespace
}  // namespace tenon::json

// RapidJSON's own version works out the value even when it hands over digits. It refuses numbers
// past a double's range, and overflows on a long exponent.
template <>
template <>
void rapidjson::Reader::ParseNumber<tenon::json::kFlags>(InsituStringStream& is,
                                                         tenon::json::Builder& handler) {
  const char* const start = is.src_;
  const auto digits = [&is] {
    const char* const first = is.src_;
    while (absl::ascii_isdigit(is.Peek())) is.Take();
    return is.src_ - first;
  };
  Consume(is, '-');
  if (!Consume(is, '0') && !digits()) return SetParseError(kParseErrorValueInvalid, is.Tell());
  if (Consume(is, '.') && !digits()) return SetParseError(kParseErrorNumberMissFraction, is.Tell());
  if (Consume(is, 'e') || Consume(is, 'E')) {
    if (!Consume(is, '+')) Consume(is, '-');
    const ptrdiff_t size = digits();
    if (size == 0) return SetParseError(kParseErrorNumberMissExponent, is.Tell());
    if (size > tenon::json::kMaxExponentDigits) {
      handler.Fail("Exponent longer than 15 digits.");
      return SetParseError(kParseErrorTermination, is.Tell());
    }
  }
  if (!handler.RawNumber(start, is.src_ - start, false)) {
    SetParseError(kParseErrorTermination, is.Tell());
  }
}

// Skips the plain start of a string eight bytes at a time. RapidJSON 1.1.0's SSE2 version of this
// hook lets some control characters through.
template <>
template <>
inline void rapidjson::Reader::ScanCopyUnescapedString(InsituStringStream& is,
                                                       InsituStringStream&) {
  if (std::endian::native != std::endian::little || is.src_ != is.dst_) return;
  constexpr uint64_t kOnes = 0x0101010101010101;
  for (char* at = is.src_;; at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, at, sizeof word);
    // Flipping bit 1 puts the quote right after the control characters.
    const uint64_t below = ((word ^ kOnes * 2) - kOnes * 0x21) | ((word ^ kOnes * '\\') - kOnes);
    if (const uint64_t special = below & ~word & kOnes * 0x80) {
      is.src_ = is.dst_ = at + std::countr_zero(special) / 8;
      return;
    }
  }
}

namespace tenon::json {

absl::Status Document::Parse(std::string_view text, Syntax syntax) {
  root_ = Value();
  arena_.Reset();
  const bool strict = syntax == Syntax::kStrict;
  if (text.size() > kMaxTextBytes) return Invalid("Longer than 256 MiB.", kMaxTextBytes);
  if (strict && !IsUtf8(text)) return Invalid("Not UTF-8.", Utf8PrefixSize(text));

  char* copy = arena_.Allocate(text.size() + kPadding);
  std::memset(copy + text.copy(copy, text.size()), 0, kPadding);
  rapidjson::InsituStringStream stream(copy);
  Builder builder(arena_, strict, strict && text.find("\\u") != std::string_view::npos);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, builder);

  if (!strict && result.Code() == rapidjson::kParseErrorStringUnicodeSurrogateInvalid) {
    const std::string spelled = SpellUnpairedSurrogates(text);
    if (spelled.size() < text.size()) return Parse(spelled, syntax);
  }
  if (result.IsError()) {
    return Invalid(builder.fault() ? builder.fault() : rapidjson::GetParseError_En(result.Code()),
                   result.Offset());
  }
  if (stream.Tell() != text.size()) return Invalid("NUL byte.", stream.Tell());
  root_ = builder.root();
  return absl::OkStatus();
}

}  // namespace tenon::json
