#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace tenon::retrieval {

struct Hit {
  int64_t chunk = 0;
  float score = 0;
};
using Hits = std::vector<Hit>;

// The chunks that a filter lets through, in rising order. Unset lets all through.
using Allowed = std::optional<std::vector<int64_t>>;
bool Allows(const Allowed& allowed, int64_t chunk);

// Keeps the best hits that it is shown. Of equal ones, the earlier chunk is better.
class Best {
 public:
  explicit Best(size_t limit) : limit_(limit) {}

  bool Wants(Hit hit) const { return heap_.size() < limit_ || Before(hit, heap_.front()); }
  void Add(Hit hit);
  // Best first.
  Hits Take();

 private:
  static bool Before(Hit a, Hit b) {
    return a.score > b.score || (a.score == b.score && a.chunk < b.chunk);
  }

  size_t limit_;
  Hits heap_;
};

// A term in one chunk.
struct Occurrence {
  int64_t chunk = 0;
  int64_t count = 0;
  int64_t chunk_length = 0;
};

struct Corpus {
  int64_t chunks = 0;
  int64_t words = 0;
};

// What one term adds to the BM25 score of each chunk that has it, in the order given.
Hits WeighTerm(std::span<const Occurrence> occurrences, Corpus corpus);

// The chunks with the highest sums. Each term's weights must be in the order of their chunks.
Hits SumTerms(std::vector<std::span<const Hit>> terms, const Allowed& allowed, size_t limit);

// Reciprocal rank fusion, which needs no common scale for the two rankings.
Hits Fuse(const Hits& first, const Hits& second, size_t limit);

}  // namespace tenon::retrieval
