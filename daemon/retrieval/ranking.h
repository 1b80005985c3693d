#pragma once

#include <cstdint>
#include <optional>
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

  void Add(Hit hit);
  // Among positive scores, a lower one than this would not be kept.
  float threshold() const { return heap_.size() < limit_ ? 0 : heap_.front().score; }
  // Best first.
  Hits Take();

 private:
  static bool Before(Hit a, Hit b) {
    return a.score > b.score || (a.score == b.score && a.chunk < b.chunk);
  }

  size_t limit_;
  Hits heap_;
};

// Reciprocal rank fusion, which needs no common scale for the two rankings.
Hits Fuse(const Hits& first, const Hits& second, size_t limit);

}  // namespace tenon::retrieval
