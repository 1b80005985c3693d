#pragma once

#include <memory>
#include <span>

#include "daemon/retrieval/shelf.h"

namespace tenon::retrieval {

// Vectors in memory, searchable from the moment that they are added. Once there are many, a thread
// moves them into an HNSW graph; those that still wait are compared one by one. So no search waits
// for the graph to be built. Safe to share between threads.
class Graph {
 public:
  explicit Graph(size_t dimensions);
  ~Graph();

  size_t dimensions() const;
  size_t size() const;
  // Whether most of the graph is removed vectors, which still take room and time.
  bool worn() const;

  // Each chunk at most once.
  void Add(std::vector<std::pair<int64_t, Vector>> vectors);
  // Ignores chunks that it does not have.
  void Remove(std::span<const int64_t> chunks);
  // Removes all chunks but these, which are in rising order.
  void Keep(std::span<const int64_t> chunks);

  Hits Approximate(const Vector& query, size_t limit) const;
  Hits Exact(const Vector& query, const Allowed& allowed, size_t limit) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tenon::retrieval
