#include "runtime/json/arena.h"

#include <algorithm>

namespace tenon::json {

std::string_view Arena::Copy(std::string_view text) {
  char* copy = Allocate(text.size());
  text.copy(copy, text.size());
  return {copy, text.size()};
}

void Arena::Grow(size_t needed) {
  constexpr size_t kFirstBlock = 1024;
  if (block_) full_.push_back(std::move(block_));
  block_size_ = std::max({needed, 2 * block_size_, kFirstBlock});
  block_ = std::make_unique_for_overwrite<char[]>(block_size_);
  used_ = 0;
}

}  // namespace tenon::json
