#include "runtime/json/writer.h"

#include <algorithm>
#include <charconv>

namespace tenon::json {
namespace {

bool NeedsEscape(unsigned char c) { return c < 0x20 || c == '"' || c == '\\'; }

void AppendEscape(unsigned char c, std::string& out) {
  constexpr std::string_view kNamed = "\"\\\n\r\t";
  constexpr std::string_view kHex = "0123456789abcdef";
  if (const size_t at = kNamed.find(static_cast<char>(c)); at != std::string_view::npos) {
    out += {'\\', "\"\\nrt"[at]};
  } else {
    out += {'\\', 'u', '0', '0', kHex[c >> 4], kHex[c & 15]};
  }
}

}  // namespace

Writer& Writer::Raw(std::string_view json) {
  if (after_value_) out_ += ',';
  out_ += json;
  after_value_ = true;
  return *this;
}

Writer& Writer::Open(char bracket) {
  Raw({&bracket, 1});
  after_value_ = false;
  return *this;
}

Writer& Writer::Close(char bracket) {
  out_ += bracket;
  after_value_ = true;
  return *this;
}

Writer& Writer::Key(std::string_view key) {
  String(key);
  out_ += ':';
  after_value_ = false;
  return *this;
}

Writer& Writer::String(std::string_view text) {
  Open('"');
  for (auto at = text.begin();; ++at) {
    const auto special = std::find_if(at, text.end(), [](char c) { return NeedsEscape(c); });
    out_.append(at, special);
    if (special == text.end()) return Close('"');
    AppendEscape(*special, out_);
    at = special;
  }
}

Writer& Writer::Double(double finite) {
  char digits[32];
  return Raw({digits, std::to_chars(digits, std::end(digits), finite).ptr});
}

Writer& Writer::Write(Value value) {
  switch (value.kind()) {
    case Value::Kind::kBool:
      return Bool(value.is_true());
    case Value::Kind::kNumber:
      return Raw(value.digits());
    case Value::Kind::kString:
      return String(value.string());
    case Value::Kind::kArray:
      BeginArray();
      for (const Value item : value.items()) Write(item);
      return EndArray();
    case Value::Kind::kObject:
      BeginObject();
      for (const Member& member : value.members()) Key(member.key).Write(member.value);
      return EndObject();
    default:
      return Null();
  }
}

std::string ToText(Value value) {
  std::string out;
  Writer(out).Write(value);
  return out;
}

}  // namespace tenon::json
