#pragma once

#include <memory>

#include "daemon/retrieval/shelf.h"
#include "daemon/store/connection.h"

namespace tenon::retrieval {

// So few vectors are compared one by one, which is exact and about as quick as a graph.
inline constexpr size_t kFewVectors = 1000;
// How many candidates a walk of a graph keeps. More finds more of the true nearest, more slowly.
inline constexpr size_t kSearchBreadth = 200;

// Keeps chunks' vectors, which go when their chunks do, and finds the nearest. Safe to share
// between threads. All vectors of a shelf that is searched must have the query's size.
class VectorIndex {
 public:
  virtual ~VectorIndex() = default;

  // Comes first in a transaction that adds vectors of this size.
  virtual void Prepare(sql::Connection& /*db*/, size_t /*dimensions*/) {}
  virtual void Add(sql::Connection& db, const Shelf& shelf, int64_t chunk,
                   const Vector& vector) = 0;

  // Gives `limit` hits, best first, whenever that many chunks are allowed.
  Hits Search(sql::Connection& db, const Shelf& shelf, const Vector& query, const Allowed& allowed,
              size_t limit);

 protected:
  // May miss some, and give fewer than there are.
  virtual Hits Approximate(sql::Connection& db, const Shelf& shelf, const Vector& query,
                           size_t limit) = 0;
  virtual Hits Exact(sql::Connection& db, const Shelf& shelf, const Vector& query,
                     const Allowed& allowed, size_t limit) = 0;
};

std::unique_ptr<VectorIndex> MakeSqliteVectors();
std::unique_ptr<VectorIndex> MakePgvector();

}  // namespace tenon::retrieval
