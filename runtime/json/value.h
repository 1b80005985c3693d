#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace tenon::json {

struct Member;

// A read-only view of a JSON value that keeps every digit and the order of properties. It is
// cheap to copy, and valid for as long as the Document or Arena that holds its contents.
//
// Accessors never fail: asked for the wrong kind, they return an empty or missing result, so
// `chunk["choices"][0]["delta"]["content"].string()` is safe on any input.
class Value {
 public:
  enum class Kind : uint8_t { kMissing, kNull, kBool, kNumber, kString, kArray, kObject };

  constexpr Value() = default;

  // These borrow their argument; see Arena for values that own theirs.
  static constexpr Value Null() { return {Kind::kNull, nullptr, 0}; }
  static constexpr Value Bool(bool value) { return {Kind::kBool, nullptr, value ? 1U : 0U}; }
  static constexpr Value Number(std::string_view digits) {
    return {Kind::kNumber, digits.data(), digits.size()};
  }
  static constexpr Value String(std::string_view text) {
    return {Kind::kString, text.data(), text.size()};
  }
  static Value Array(std::span<const Value> items) {
    return {Kind::kArray, items.data(), items.size()};
  }
  static Value Object(std::span<const Member> members);

  Kind kind() const { return kind_; }
  bool exists() const { return kind_ != Kind::kMissing; }
  bool is_null() const { return kind_ == Kind::kNull; }
  bool is_bool() const { return kind_ == Kind::kBool; }
  bool is_number() const { return kind_ == Kind::kNumber; }
  bool is_string() const { return kind_ == Kind::kString; }
  bool is_array() const { return kind_ == Kind::kArray; }
  bool is_object() const { return kind_ == Kind::kObject; }

  bool is_true() const { return is_bool() && size_ != 0; }
  bool is_false() const { return is_bool() && size_ == 0; }
  std::string_view string() const { return is_string() ? Text() : std::string_view(); }
  // A number exactly as it was written.
  std::string_view digits() const { return is_number() ? Text() : std::string_view(); }
  // A number written as a plain integer that fits, else `otherwise`.
  int64_t integer(int64_t otherwise = 0) const;

  std::span<const Value> items() const {
    return {static_cast<const Value*>(data_), is_array() ? size_ : 0};
  }
  std::span<const Member> members() const;

  // Takes time linear in the number of members.
  Value operator[](std::string_view key) const;
  Value operator[](size_t index) const { return index < items().size() ? items()[index] : Value(); }

 private:
  constexpr Value(Kind kind, const void* data, size_t size)
      : data_(data), size_(static_cast<uint32_t>(size)), kind_(kind) {}
  std::string_view Text() const { return {static_cast<const char*>(data_), size_}; }

  const void* data_ = nullptr;
  uint32_t size_ = 0;
  Kind kind_ = Kind::kMissing;
};

struct Member {
  std::string_view key;
  Value value;
};

inline Value Value::Object(std::span<const Member> members) {
  return {Kind::kObject, members.data(), members.size()};
}

inline std::span<const Member> Value::members() const {
  return {static_cast<const Member*>(data_), is_object() ? size_ : 0};
}

inline Value Value::operator[](std::string_view key) const {
  for (const Member& member : members()) {
    if (member.key == key) return member.value;
  }
  return {};
}

}  // namespace tenon::json
