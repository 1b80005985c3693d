#include "runtime/stream/push_parser.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "runtime/base/text.h"

namespace tenon::stream {
namespace {

constexpr size_t kFirstNotice = 256;
constexpr size_t kSmallObject = 16;
constexpr size_t kLongestLiteral = 5;

// Never more than the characters in the start of a string, given as written after its quote.
size_t LeastCharacters(std::string_view written) {
  size_t count = 0;
  for (size_t at = 0; at < written.size(); ++at) {
    if (written[at] != '\\') {
      count += !IsContinuation(written[at]);
    } else if (const std::string_view escape = written.substr(++at, 2); escape.starts_with('u')) {
      count += escape != "ud" && escape != "uD";  // It may be half of a pair.
      at += 4;
    } else {
      count += !escape.empty();
    }
  }
  return count;
}

}  // namespace

std::string_view PushParser::Feed(std::string_view text) {
  while (!text.empty() && state_ < State::kDone) {
    size_t taken = 1;
    if (state_ == State::kString) {
      taken = ReadString(text);
    } else if (state_ == State::kWord) {
      taken = ReadWord(text);
    } else {
      ++offset_;
      ReadMark(text.front());
    }
    text.remove_prefix(taken);
  }
  return done() ? text : std::string_view();
}

size_t PushParser::ReadString(std::string_view text) {
  text = text.substr(0, next_notice_ - token_.size());
  size_t size = 0;
  bool ended = false;
  while (size < text.size() && !ended) {
    const auto c = static_cast<signed char>(text[size++]);
    if (c > '"' && c != '\\' && !after_backslash_) continue;
    if (c >= 0 && c < ' ') {
      offset_ += size;
      Fail("a control character or line break in a string must be escaped");
      return size;
    }
    ended = c == '"' && !after_backslash_;
    after_backslash_ = c == '\\' && !after_backslash_;
    token_is_plain_ &= c > 0 && c != '\\';
  }
  token_.append(text, 0, size);
  offset_ += size;
  if (ended) {
    EndString();
  } else if (token_.size() == next_notice_) {
    next_notice_ *= 2;
    if (!token_is_key_) listener_.OnLongString(LeastCharacters(std::string_view(token_).substr(1)));
  }
  return size;
}

size_t PushParser::ReadWord(std::string_view text) {
  size_t size = 0;
  for (const char c : text) {
    const bool in_word = absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '+';
    if (!in_word || (token_[0] > '9' && token_.size() > kLongestLiteral)) break;
    token_is_plain_ &= absl::ascii_isdigit(c);
    token_ += c;
    ++size;
  }
  offset_ += size;
  if (size < text.size()) EndWord();
  return size;
}

void PushParser::ReadMark(char c) {
  if (c == ' ' || c == '\n' || c == '\r' || c == '\t') return;
  switch (state_) {
    case State::kFirstItem:
      return c == ']' ? Close() : BeginValue(c);
    case State::kFirstKey:
      if (c == '}') return Close();
      [[fallthrough]];
    case State::kKey:
      return c == '"' ? BeginString(true) : Fail("expected a property's name in double quotes");
    case State::kColon:
      state_ = State::kValue;
      if (c != ':') Fail("expected a colon");
      return;
    case State::kAfterValue: {
      const bool in_object = open_.back().is_object;
      if (c == (in_object ? '}' : ']')) return Close();
      if (c != ',') return Fail(in_object ? "expected a comma or }" : "expected a comma or ]");
      looks_like_json_ = true;
      state_ = in_object ? State::kKey : State::kValue;
      return;
    }
    default:
      return BeginValue(c);
  }
}

void PushParser::BeginValue(char c) {
  if (c == '"') return BeginString(false);
  if (c == '{' || c == '[') {
    if (open_.size() == json::kMaxDepth) return Fail("nested deeper than 256 levels");
    looks_like_json_ |= !open_.empty();
    const bool is_object = c == '{';
    open_.push_back({is_object, offset_ - 1, is_object ? members_.size() : items_.size()});
    state_ = is_object ? State::kFirstKey : State::kFirstItem;
    return listener_.OnOpen(is_object);
  }
  if (!absl::ascii_isdigit(c) && c != '-' && c != 't' && c != 'f' && c != 'n') {
    return Fail("expected a value");
  }
  token_.clear();
  token_ += c;
  token_is_plain_ = absl::ascii_isdigit(c);
  state_ = State::kWord;
}

void PushParser::BeginString(bool is_key) {
  looks_like_json_ = true;
  token_.clear();
  token_ += '"';
  token_is_key_ = is_key;
  token_is_plain_ = true;
  next_notice_ = kFirstNotice;
  state_ = State::kString;
}

// Anything but plain ASCII text or a short whole number goes to json::Document, so that escapes,
// UTF-8 and numbers have one set of rules.
bool PushParser::ParseToken(json::Value& value) {
  if (!scalar_.Parse(token_).ok()) return false;
  value = scalar_.root();
  if (value.is_string()) value = arena_.String(value.string());
  if (value.is_number()) value = arena_.Number(value.digits());
  return true;
}

void PushParser::EndString() {
  json::Value value;
  if (token_is_plain_) {
    value = arena_.String(std::string_view(token_).substr(1, token_.size() - 2));
  } else if (!ParseToken(value)) {
    return Fail("a string has an invalid escape or is not UTF-8");
  }
  if (token_is_key_) return AddKey(value.string());
  Add(value);
  listener_.OnScalar(value);
}

void PushParser::EndWord() {
  json::Value value;
  if (token_is_plain_ && token_.size() < 20 && (token_[0] != '0' || token_.size() == 1)) {
    value = arena_.Number(token_);
  } else if (!ParseToken(value)) {
    return Fail("expected a number, true, false or null");
  }
  Add(value);
  listener_.OnScalar(value);
}

void PushParser::AddKey(std::string_view key) {
  Container& object = open_.back();
  const std::span<const json::Member> earlier = members();
  if (earlier.size() == kSmallObject) {
    for (const json::Member& member : earlier) keys_.emplace(object.offset, member.key);
  }
  if (earlier.size() < kSmallObject ? std::ranges::count(earlier, key, &json::Member::key) > 0
                                    : !keys_.emplace(object.offset, key).second) {
    return Fail("duplicate key in an object");
  }
  object.key = key;
  state_ = State::kColon;
  listener_.OnKey(key);
}

void PushParser::Add(json::Value value) {
  state_ = open_.empty() ? State::kDone : State::kAfterValue;
  if (open_.empty()) return;
  if (open_.back().is_object) {
    members_.push_back({open_.back().key, value});
  } else {
    items_.push_back(value);
  }
}

void PushParser::Close() {
  const Container closed = open_.back();
  const json::Value value = closed.is_object
                                ? arena_.Object(members())
                                : arena_.Array(std::span(items_).subspan(closed.first));
  closed.is_object ? members_.resize(closed.first) : items_.resize(closed.first);
  open_.pop_back();
  Add(value);
  listener_.OnClose(value, offset_ - closed.offset);
}

void PushParser::Fail(const char* fault) {
  fault_ = fault;
  state_ = State::kFailed;
}

}  // namespace tenon::stream
