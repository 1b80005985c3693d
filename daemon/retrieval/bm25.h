#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "daemon/retrieval/ranking.h"

namespace tenon::retrieval {

// BM25 barely tells higher counts apart, and PostgreSQL's positions are limited.
inline constexpr int64_t kMaxCount = 255;

// A term in one chunk, in 8 bytes.
class Occurrence {
 public:
  Occurrence(int64_t chunk, int64_t count, int64_t chunk_length)
      : bits_(chunk << 24 | std::min(count, kMaxCount) << 16 |
              std::min<int64_t>(chunk_length, 0xFFFF)) {}

  int64_t chunk() const { return bits_ >> 24; }
  int count() const { return static_cast<int>(bits_ >> 16 & 0xFF); }
  int chunk_length() const { return static_cast<int>(bits_ & 0xFFFF); }

 private:
  int64_t bits_;
};

// Where one term occurs. It holds nothing that depends on other chunks, so a write that does not
// touch the term leaves it true.
class Postings {
 public:
  // In the order of the chunks.
  void Add(Occurrence occurrence) {
    all_.push_back(occurrence);
    highest_count_ = std::max(highest_count_, occurrence.count());
    shortest_chunk_ = std::min(shortest_chunk_, occurrence.chunk_length());
  }
  void Reserve(size_t size) { all_.reserve(size); }
  void Shrink() { all_.shrink_to_fit(); }

  std::span<const Occurrence> all() const { return all_; }
  // None of them scores higher than this would.
  Occurrence ideal() const { return {0, highest_count_, shortest_chunk_}; }

 private:
  std::vector<Occurrence> all_;
  int highest_count_ = 0;
  int shortest_chunk_ = 0xFFFF;
};

struct Corpus {
  int64_t chunks = 0;
  int64_t words = 0;
};

// Exactly the chunks with the highest BM25 scores, best first.
//
// It uses the MaxScore method: once the best so far score more than the query's commonest terms
// could together, those terms are only looked up in chunks that have one of the others.
Hits RankByBm25(std::span<const Postings* const> terms, Corpus corpus, const Allowed& allowed,
                size_t limit);

}  // namespace tenon::retrieval
