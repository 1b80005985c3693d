#include "daemon/retrieval/ranking.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace tenon::retrieval {

bool Allows(const Allowed& allowed, int64_t chunk) {
  return !allowed || std::ranges::binary_search(*allowed, chunk);
}

void Best::Add(Hit hit) {
  if (heap_.size() == limit_) {
    if (!Before(hit, heap_.front())) return;
    std::ranges::pop_heap(heap_, Before);
    heap_.pop_back();
  }
  heap_.push_back(hit);
  std::ranges::push_heap(heap_, Before);
}

Hits Best::Take() {
  std::ranges::sort_heap(heap_, Before);
  return std::move(heap_);
}

Hits Fuse(const Hits& first, const Hits& second, size_t limit) {
  constexpr float kFlattening = 60;
  absl::flat_hash_map<int64_t, float> scores;
  for (const Hits* ranking : {&first, &second}) {
    float rank = 0;
    for (const Hit& hit : *ranking) scores[hit.chunk] += 1 / (kFlattening + ++rank);
  }
  Best best(limit);
  for (const auto& [chunk, score] : scores) best.Add({chunk, score});
  return best.Take();
}

}  // namespace tenon::retrieval
