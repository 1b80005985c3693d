#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/json/value.h"

namespace tenon::json {

// Owns the contents of Values, and frees them all at once. Moving it keeps them valid.
class Arena {
 public:
  std::string_view Copy(std::string_view text);
  Value String(std::string_view text) { return Value::String(Copy(text)); }
  Value Number(std::string_view digits) { return Value::Number(Copy(digits)); }
  // These copy one level: keys and nested contents stay where they are.
  Value Array(std::span<const Value> items) { return Value::Array(CopyOf(items)); }
  Value Object(std::span<const Member> members) { return Value::Object(CopyOf(members)); }

  // Uninitialized memory, aligned for a Value.
  char* Allocate(size_t size) {
    size = (size + alignof(Value) - 1) & ~(alignof(Value) - 1);
    if (size > block_size_ - used_) Grow(size);
    used_ += size;
    return block_.get() + used_ - size;
  }

  // Invalidates every value, and keeps the largest block for reuse.
  void Reset() {
    full_.clear();
    used_ = 0;
  }

 private:
  template <typename T>
  std::span<const T> CopyOf(std::span<const T> source) {
    T* copy = reinterpret_cast<T*>(Allocate(source.size_bytes()));
    std::uninitialized_copy(source.begin(), source.end(), copy);
    return {copy, source.size()};
  }
  void Grow(size_t needed);

  std::unique_ptr<char[]> block_;
  size_t block_size_ = 0;
  size_t used_ = 0;
  std::vector<std::unique_ptr<char[]>> full_;
};

}  // namespace tenon::json
