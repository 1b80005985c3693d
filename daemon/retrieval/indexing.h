#pragma once

#include <memory>
#include <vector>

#include "daemon/retrieval/catalog.h"
#include "daemon/retrieval/embedder.h"
#include "daemon/store/database.h"

namespace tenon::retrieval {

// Where documents go, and how they are prepared.
struct Destination {
  sql::Database& database;
  Catalog* catalog;
  CollectionScope scope;
  size_t chunk_size = 0;
  // May be null.
  const Embedder* embedder = nullptr;
};

// Writes to one shelf wait for each other anyway.
size_t WriteOrder(const CollectionScope& scope);

// Collections::Put. The database and the embedder must outlive the result.
Pending Index(Loop& loop, Destination destination, std::vector<v1::Document> documents,
              Callback<const v1::IndexProgress&> progress, store::Done<v1::IndexProgress> done);

}  // namespace tenon::retrieval
