#include "daemon/retrieval/vector_index.h"

namespace tenon::retrieval {

Hits VectorIndex::Search(sql::Connection& db, const Shelf& shelf, const Vector& query,
                         const Allowed& allowed, size_t limit) {
  constexpr size_t kMostCandidates = 1000;
  const auto all = static_cast<size_t>(shelf.size.chunks);
  const size_t count = allowed ? allowed->size() : all;
  if (count == 0) return {};
  // Twice as many as should hold enough that the filter lets through.
  const size_t candidates = allowed ? 2 * limit * all / count : limit;
  if (count > kFewVectors && candidates <= kMostCandidates) {
    Best best(limit);
    for (const Hit& hit : Approximate(db, shelf, query, candidates)) {
      if (Allows(allowed, hit.chunk)) best.Add(hit);
    }
    if (Hits hits = best.Take(); hits.size() == limit) return hits;
  }
  return Exact(db, shelf, query, allowed, limit);
}

}  // namespace tenon::retrieval
