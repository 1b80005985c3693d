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

// Keeps the most recently used values, bounded in number and in the bytes of their keys. Safe to
// share between threads.
template <typename T>
class LruCache {
 public:
  LruCache(size_t max_entries, size_t max_key_bytes)
      : max_entries_(max_entries), max_key_bytes_(max_key_bytes) {}

  // Null if absent.
  std::shared_ptr<T> Find(std::string_view key) {
    const std::lock_guard lock(mutex_);
    const auto found = index_.find(Absl(key));
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->value;
  }

  // Returns what the key has now: `value`, unless another thread added one first.
  std::shared_ptr<T> Add(std::string key, std::shared_ptr<T> value) {
    Entries evicted;  // Destroyed after the lock is released.
    const std::lock_guard lock(mutex_);
    if (const auto found = index_.find(key); found != index_.end()) return found->second->value;
    key_bytes_ += key.size();
    entries_.push_front({std::move(key), value});
    index_.emplace(entries_.front().key, entries_.begin());
    while (entries_.size() > max_entries_ || key_bytes_ > max_key_bytes_) {
      key_bytes_ -= entries_.back().key.size();
      index_.erase(entries_.back().key);
      evicted.splice(evicted.end(), entries_, std::prev(entries_.end()));
    }
    return value;
  }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<T> value;
  };
  using Entries = std::list<Entry>;

  const size_t max_entries_;
  const size_t max_key_bytes_;
  std::mutex mutex_;
  Entries entries_;
  absl::flat_hash_map<absl::string_view, typename Entries::iterator> index_;
  size_t key_bytes_ = 0;
};

}  // namespace tenon
