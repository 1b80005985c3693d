#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "runtime/base/text.h"

namespace tenon {

// Keeps the most recently used values, bounded in number and in bytes. Safe to share between
// threads.
template <typename T>
class LruCache {
 public:
  LruCache(size_t max_entries, size_t max_bytes)
      : max_entries_(max_entries), max_bytes_(max_bytes) {}

  // Null if absent.
  std::shared_ptr<T> Find(std::string_view key) {
    const std::lock_guard lock(mutex_);
    const auto found = index_.find(Absl(key));
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->value;
  }

  // Returns what the key has now: `value`, unless another thread added one first. An entry weighs
  // its key and `value_bytes`; one that would not fit even alone is not kept.
  std::shared_ptr<T> Add(std::string key, std::shared_ptr<T> value, size_t value_bytes = 0) {
    const size_t bytes = key.size() + value_bytes;
    if (bytes > max_bytes_) return value;
    Entries evicted;  // Destroyed after the lock is released.
    const std::lock_guard lock(mutex_);
    if (const auto found = index_.find(key); found != index_.end()) return found->second->value;
    bytes_ += bytes;
    entries_.push_front({std::move(key), value, bytes});
    index_.emplace(entries_.front().key, entries_.begin());
    while (entries_.size() > max_entries_ || bytes_ > max_bytes_) {
      bytes_ -= entries_.back().bytes;
      index_.erase(entries_.back().key);
      evicted.splice(evicted.end(), entries_, std::prev(entries_.end()));
    }
    return value;
  }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<T> value;
    size_t bytes;
  };
  using Entries = std::list<Entry>;

  const size_t max_entries_;
  const size_t max_bytes_;
  std::mutex mutex_;
  Entries entries_;
  absl::flat_hash_map<absl::string_view, typename Entries::iterator> index_;
  size_t bytes_ = 0;
};

}  // namespace tenon
