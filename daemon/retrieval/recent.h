#pragma once

#include <list>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace tenon::retrieval {

// A map that drops its least recently used entries to stay within a number of bytes.
template <typename Key, typename Value>
class Recent {
 public:
  explicit Recent(size_t capacity) : capacity_(capacity) {}

  // A default Value if there is none.
  Value Get(const Key& key) {
    const auto found = places_.find(key);
    if (found == places_.end()) return Value();
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->value;
  }

  // Whether a value of this size can be added without dropping any.
  bool HasRoom(size_t bytes) const { return bytes_ + bytes + kOverhead <= capacity_; }

  // `bytes` is what the value holds on the heap.
  void Put(const Key& key, Value value, size_t bytes = 0) {
    if (const auto old = places_.find(key); old != places_.end()) Erase(old->second);
    entries_.push_front({key, std::move(value), bytes + kOverhead});
    places_[key] = entries_.begin();
    bytes_ += entries_.front().bytes;
    while (bytes_ > capacity_) Erase(std::prev(entries_.end()));
  }

 private:
  static constexpr size_t kOverhead = 250;

  struct Entry {
    Key key;
    Value value;
    size_t bytes;
  };
  using Place = typename std::list<Entry>::iterator;

  void Erase(Place place) {
    bytes_ -= place->bytes;
    places_.erase(place->key);
    entries_.erase(place);
  }

  const size_t capacity_;
  size_t bytes_ = 0;
  // Most recently used first.
  std::list<Entry> entries_;
  absl::flat_hash_map<Key, Place> places_;
};

}  // namespace tenon::retrieval
