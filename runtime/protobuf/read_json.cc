// MessageType::FromJson. Protobuf's own parser quotes the value in its errors and gives no JSON
// Pointer, so it reads only the well-known types.

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/util/json_util.h"
#include "runtime/base/text.h"
#include "runtime/json/writer.h"
#include "runtime/protobuf/message_type.h"
#include "runtime/protobuf/type_pool.h"
#include "runtime/schema/validate.h"

namespace tenon {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;
using Fault = std::optional<schema::Violation>;

// Protobuf's parsers stop at 100 levels; this leaves room for the messages around the value.
constexpr int kMaxDepth = 90;

template <typename... Pieces>
Fault Expected(const Pieces&... pieces) {
  return schema::Violation{.keyword = "protobuf", .message = absl::StrCat("expected ", pieces...)};
}

Fault Under(std::string_view key, bool declared, Fault fault) {
  schema::Prefix(key, declared, *fault);
  return fault;
}

// Sets a singular field, or adds to a repeated one.
struct Slot {
  template <typename T>
  using Method = void (pb::Reflection::*)(pb::Message*, const Field*, T) const;

  template <typename T>
  Fault Put(Method<T> set, Method<T> add, T value) const {
    (message.GetReflection()->*(field.is_repeated() ? add : set))(&message, &field,
                                                                  std::move(value));
    return std::nullopt;
  }

  template <typename T>
  Fault PutInteger(Method<T> set, Method<T> add, json::Value value) const {
    T number = 0;
    if (!absl::SimpleAtoi(Absl(value.is_string() ? value.string() : value.digits()), &number)) {
      return Expected("an integer from ", std::numeric_limits<T>::min(), " to ",
                      std::numeric_limits<T>::max());
    }
    return Put(set, add, number);
  }

  pb::Message& message;
  const Field& field;
};

Fault ReadMessage(json::Value value, pb::Message& message, int depth);

Fault ReadString(json::Value value, Slot slot) {
  if (!value.is_string()) return Expected("a string");
  std::string bytes;
  if (slot.field.type() != Field::TYPE_BYTES) {
    bytes = value.string();
  } else if (!absl::Base64Unescape(Absl(value.string()), &bytes) &&
             !absl::WebSafeBase64Unescape(Absl(value.string()), &bytes)) {
    return Expected("base64");
  }
  return slot.Put(&pb::Reflection::SetString, &pb::Reflection::AddString, std::move(bytes));
}

Fault ReadSingle(json::Value value, Slot slot, int depth) {
  using R = pb::Reflection;
  const Field& field = slot.field;
  switch (field.cpp_type()) {
    case Field::CPPTYPE_INT32:
      return slot.PutInteger(&R::SetInt32, &R::AddInt32, value);
    case Field::CPPTYPE_UINT32:
      return slot.PutInteger(&R::SetUInt32, &R::AddUInt32, value);
    case Field::CPPTYPE_INT64:
      return slot.PutInteger(&R::SetInt64, &R::AddInt64, value);
    case Field::CPPTYPE_UINT64:
      return slot.PutInteger(&R::SetUInt64, &R::AddUInt64, value);
    case Field::CPPTYPE_DOUBLE:
      if (double number = 0;
          absl::SimpleAtod(Absl(value.digits()), &number) && !std::isinf(number)) {
        return slot.Put(&R::SetDouble, &R::AddDouble, number);
      }
      return Expected("a number that a 64-bit float can hold");
    case Field::CPPTYPE_FLOAT:
      if (float number = 0;
          absl::SimpleAtof(Absl(value.digits()), &number) && !std::isinf(number)) {
        return slot.Put(&R::SetFloat, &R::AddFloat, number);
      }
      return Expected("a number that a 32-bit float can hold");
    case Field::CPPTYPE_BOOL:
      if (!value.is_bool()) return Expected("true or false");
      return slot.Put(&R::SetBool, &R::AddBool, value.is_true());
    case Field::CPPTYPE_STRING:
      return ReadString(value, slot);
    case Field::CPPTYPE_ENUM: {
      const pb::EnumValueDescriptor* named = field.enum_type()->FindValueByName(
          value.is_null() ? "NULL_VALUE" : std::string(value.string()));
      if (named == nullptr) return Expected("a value of ", field.enum_type()->full_name());
      return slot.Put(&R::SetEnum, &R::AddEnum, named);
    }
    case Field::CPPTYPE_MESSAGE:
      break;
  }
  const R& reflection = *slot.message.GetReflection();
  return ReadMessage(value,
                     field.is_repeated() ? *reflection.AddMessage(&slot.message, &field)
                                         : *reflection.MutableMessage(&slot.message, &field),
                     depth + 1);
}

Fault ReadMap(json::Value value, Slot slot, int depth) {
  if (!value.is_object()) return Expected("an object");
  const Field& key_field = *slot.field.message_type()->map_key();
  const Field& value_field = *slot.field.message_type()->map_value();
  for (const auto& [name, item] : value.members()) {
    pb::Message& entry = *slot.message.GetReflection()->AddMessage(&slot.message, &slot.field);
    const bool is_bool =
        key_field.type() == Field::TYPE_BOOL && (name == "true" || name == "false");
    const json::Value key = is_bool ? json::Value::Bool(name == "true") : json::Value::String(name);
    Fault fault = ReadSingle(key, {entry, key_field}, depth);
    if (fault) {
      fault->message += " as the key";
    } else {
      fault = ReadSingle(item, {entry, value_field}, depth + 1);
    }
    if (fault) return Under(name, false, std::move(fault));
  }
  return std::nullopt;
}

Fault ReadField(json::Value value, Slot slot, int depth) {
  if (slot.field.is_map()) return ReadMap(value, slot, depth);
  if (!slot.field.is_repeated()) {
    const pb::OneofDescriptor* oneof = slot.field.real_containing_oneof();
    if (oneof != nullptr && slot.message.GetReflection()->HasOneof(slot.message, oneof)) {
      std::vector<std::string> names;
      for (int i = 0; i < oneof->field_count(); ++i) names.push_back(oneof->field(i)->json_name());
      Fault fault = Expected("at most one of ", absl::StrJoin(names, ", "));
      fault->keyword = kOneofKeyword;
      return fault;
    }
    return ReadSingle(value, slot, depth);
  }
  if (!value.is_array()) return Expected("an array");
  for (size_t i = 0; i < value.items().size(); ++i) {
    if (Fault fault = ReadSingle(value[i], slot, depth)) {
      return Under(std::to_string(i), true, std::move(fault));
    }
  }
  return std::nullopt;
}

// Whether it has an integer, such as an id, that would be another one as a double.
bool LosesDigits(json::Value value) {
  const absl::string_view digits = Absl(value.digits());
  if (double number = 0; digits.find_first_of(".eE") == digits.npos && !digits.empty()) {
    return !absl::SimpleAtod(digits, &number) || absl::StrFormat("%.0f", number) != digits;
  }
  return std::ranges::any_of(value.items(), LosesDigits) ||
         std::ranges::any_of(value.members(), LosesDigits, &json::Member::value);
}

Fault ReadWellKnown(json::Value value, pb::Message& message, int depth) {
  const pb::Descriptor& type = *message.GetDescriptor();
  if (type.file()->name() == "google/protobuf/wrappers.proto") {
    return ReadSingle(value, {message, *type.field(0)}, depth);
  }
  if (type.file()->name() == "google/protobuf/struct.proto" && LosesDigits(value)) {
    return Expected("no integer that a 64-bit float would round; write such a one as a string");
  }
  std::string text = json::ToText(value);
  // RFC 3339 allows `t` and `z`; protobuf does not.
  if (type.well_known_type() == pb::Descriptor::WELLKNOWNTYPE_TIMESTAMP)
    absl::AsciiStrToUpper(&text);
  if (pb::util::JsonStringToMessage(text, &message).ok()) return std::nullopt;
  return Expected("a value that ", type.full_name(), " can hold");
}

const Field* FindByJsonName(const pb::Descriptor& type, std::string_view name) {
  for (int i = 0; i < type.field_count(); ++i) {
    if (type.field(i)->json_name() == name) return type.field(i);
  }
  return nullptr;
}

Fault ReadMessage(json::Value value, pb::Message& message, int depth) {
  if (depth > kMaxDepth) return Expected("at most ", kMaxDepth, " levels of messages");
  const pb::Descriptor& type = *message.GetDescriptor();
  if (type.well_known_type() != pb::Descriptor::WELLKNOWNTYPE_UNSPECIFIED) {
    return ReadWellKnown(value, message, depth);
  }
  if (!value.is_object()) return Expected("an object");
  for (const auto& [name, member] : value.members()) {
    const Field* field = FindByJsonName(type, name);
    Fault fault = field == nullptr ? Expected("only the fields of ", type.full_name())
                                   : ReadField(member, {message, *field}, depth);
    if (fault) return Under(name, field != nullptr, std::move(fault));
  }
  return std::nullopt;
}

}  // namespace

Fault MessageType::FromJson(json::Value value, std::string& serialized) const {
  const std::unique_ptr<pb::Message> message = pool_->New(*descriptor_);
  Fault fault = ReadMessage(value, *message, 0);
  if (!fault) serialized = message->SerializePartialAsString();
  return fault;
}

}  // namespace tenon
