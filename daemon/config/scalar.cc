#include "daemon/config/scalar.h"

#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon::config {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

// Removes a unit such as `MiB`, and returns its size.
uint32_t TakeByteUnit(absl::string_view& text) {
  static constexpr auto kUnits = std::to_array<std::pair<const char*, uint32_t>>(
      {{"KiB", 1U << 10}, {"MiB", 1U << 20}, {"GiB", 1U << 30}});
  for (const auto& [name, size] : kUnits) {
    if (absl::ConsumeSuffix(&text, name)) return size;
  }
  return 1;
}

template <typename Integer>
absl::StatusOr<Integer> ParseInteger(absl::string_view text, const Field& field) {
  using Limits = std::numeric_limits<Integer>;
  const bool bytes = CountsBytes(field);
  const uint32_t unit = bytes ? TakeByteUnit(text) : 1;
  Integer value = 0;
  if (!absl::SimpleAtoi(text, &value) || __builtin_mul_overflow(value, unit, &value)) {
    return InvalidArgument("expected a whole number up to ", Limits::max(),
                           bytes ? ", or a size such as 512KiB or 8MiB" : "");
  }
  if (value != 0 && text[0] == '0')
    return InvalidArgument("expected a number without a leading zero");
  if (value == 0 && !MayBeZero(field)) {
    return InvalidArgument("expected at least 1 (for the default, leave the key out)");
  }
  return value;
}

absl::StatusOr<double> ParseNumber(const std::string& text) {
  double value = 0;
  if (absl::SimpleAtod(text, &value) && std::isfinite(value)) return value;
  return InvalidArgument("expected a number such as 0.7");
}

absl::StatusOr<bool> ParseBool(const std::string& text) {
  const std::string word = absl::AsciiStrToLower(text);
  if (word == "true" || word == "false") return word == "true";
  return InvalidArgument("expected true or false");
}

absl::StatusOr<int> ParseEnum(const std::string& text, const pb::EnumDescriptor& type) {
  const std::string word = absl::StrReplaceAll(absl::AsciiStrToLower(text), {{"-", "_"}});
  std::string names;
  for (int i = 1; i < type.value_count(); ++i) {
    const pb::EnumValueDescriptor& value = *type.value(i);
    const std::string name = ShortName(value);
    if (word == name || text == value.name()) return value.number();
    absl::StrAppend(&names, i == 1 ? "" : (i + 1 == type.value_count() ? " or " : ", "), name);
  }
  return InvalidArgument("expected ", names);
}

template <typename T>
using Setter = void (pb::Reflection::*)(pb::Message*, const Field*, T) const;

}  // namespace

bool CountsBytes(const Field& field) { return field.name().ends_with("_bytes"); }

// Without presence, zero means the default, which is never what a written 0 asks for.
bool MayBeZero(const Field& field) { return field.has_presence() || field.is_repeated(); }

std::string ShortName(const pb::EnumValueDescriptor& value) {
  const absl::string_view prefix = absl::StripSuffix(value.type()->value(0)->name(), "UNSPECIFIED");
  return absl::AsciiStrToLower(absl::StripPrefix(value.name(), prefix));
}

absl::StatusOr<Duration> ParseDuration(std::string_view text) {
  constexpr absl::Duration kLongest = absl::Hours(24 * 3650);
  absl::Duration time;
  double days = 0;
  if (text.ends_with('d') && absl::SimpleAtod(Absl(text.substr(0, text.size() - 1)), &days)) {
    time = absl::Hours(24) * days;
  } else if (!absl::ParseDuration(Absl(text), &time)) {
    return InvalidArgument("expected a time with its unit, such as 500ms, 120s or 10m");
  }
  if (time < absl::Nanoseconds(1) || time > kLongest) {
    return InvalidArgument("expected a time above zero and up to 3650d");
  }
  return absl::ToChronoNanoseconds(time);
}

absl::Status SetScalar(std::string text, const Field& field, pb::Message& message) {
  using R = pb::Reflection;
  const auto store = [&]<typename T>(absl::StatusOr<T> value, Setter<T> set, Setter<T> add) {
    if (!value.ok()) return value.status();
    (message.GetReflection()->*(field.is_repeated() ? add : set))(&message, &field,
                                                                  *std::move(value));
    return absl::OkStatus();
  };
  switch (field.cpp_type()) {
    case Field::CPPTYPE_STRING:
      return store(absl::StatusOr<std::string>(std::move(text)), &R::SetString, &R::AddString);
    case Field::CPPTYPE_INT32:
      return store(ParseInteger<int32_t>(text, field), &R::SetInt32, &R::AddInt32);
    case Field::CPPTYPE_INT64:
      return store(ParseInteger<int64_t>(text, field), &R::SetInt64, &R::AddInt64);
    case Field::CPPTYPE_UINT32:
      return store(ParseInteger<uint32_t>(text, field), &R::SetUInt32, &R::AddUInt32);
    case Field::CPPTYPE_UINT64:
      return store(ParseInteger<uint64_t>(text, field), &R::SetUInt64, &R::AddUInt64);
    case Field::CPPTYPE_FLOAT:
      return store(absl::StatusOr<float>(ParseNumber(text)), &R::SetFloat, &R::AddFloat);
    case Field::CPPTYPE_DOUBLE:
      return store(ParseNumber(text), &R::SetDouble, &R::AddDouble);
    case Field::CPPTYPE_BOOL:
      return store(ParseBool(text), &R::SetBool, &R::AddBool);
    case Field::CPPTYPE_ENUM:
      return store(ParseEnum(text, *field.enum_type()), &R::SetEnumValue, &R::AddEnumValue);
    case Field::CPPTYPE_MESSAGE:
      break;
  }
  return absl::InternalError("the field is not a scalar");
}

}  // namespace tenon::config
