#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/json/value.h"

namespace tenon::json {

// Appends compact JSON to a string, and places the commas. Text must be valid UTF-8.
//
//   Writer(out).BeginObject().Key("model").String(model).Key("tools").Raw(tools).EndObject();
class Writer {
 public:
  explicit Writer(std::string& out) : out_(out) {}

  Writer& BeginObject() { return Open('{'); }
  Writer& EndObject() { return Close('}'); }
  Writer& BeginArray() { return Open('['); }
  Writer& EndArray() { return Close(']'); }
  Writer& Key(std::string_view key);
  Writer& String(std::string_view text);
  Writer& Int(int64_t number) { return Raw(std::to_string(number)); }
  Writer& Double(double finite);
  Writer& Bool(bool value) { return Raw(value ? "true" : "false"); }
  Writer& Null() { return Raw("null"); }
  // A value that is JSON text already.
  Writer& Raw(std::string_view json);
  // A missing value is written as null.
  Writer& Write(Value value);

 private:
  Writer& Open(char bracket);
  Writer& Close(char bracket);

  std::string& out_;
  bool after_value_ = false;
};

std::string ToText(Value value);

// `text` as a JSON string.
inline std::string Quote(std::string_view text) { return ToText(Value::String(text)); }

}  // namespace tenon::json
