#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "daemon/retrieval/chunks.h"
#include "daemon/retrieval/collections.h"
#include "daemon/retrieval/keyword_index.h"
#include "daemon/retrieval/vector_index.h"

namespace tenon::retrieval {

// A document on its way into a collection.
struct Incoming {
  ParsedDocument document;
  // Equal for documents that would be stored alike.
  std::string fingerprint;
  // One for each chunk, or none.
  std::vector<Vector> vectors;
};

// The transactions on collections. A scope's tenant is the owner of the documents, and `model` is
// the identity of the collection's Embedder, if any. Safe to share between threads. It
// must outlive the database's transactions, as Database::Cache does.
class Catalog {
 public:
  explicit Catalog(sql::Database& database);

  // For each document, whether it is stored already.
  static std::vector<bool> Unchanged(sql::Connection& db, const CollectionScope& scope,
                                     std::span<const Incoming> documents);
  void Put(sql::Connection& db, const CollectionScope& scope, const std::string& model,
           std::span<const Incoming> documents);
  static int64_t Delete(sql::Connection& db, const CollectionScope& scope,
                        std::span<const std::string> ids);
  static absl::StatusOr<store::Page<v1::DocumentInfo>> List(sql::Connection& db,
                                                            const CollectionScope& scope,
                                                            const store::Paging& paging);

  // The query's method and top_k must be set. `vector` is its embedding, unless it is by keyword.
  absl::StatusOr<Passages> Search(sql::Connection& db, const CollectionScope& scope,
                                  const SearchQuery& query, const std::string& model,
                                  const Vector& vector);

 private:
  Hits SearchWords(sql::Connection& db, const CollectionScope& scope, const Shelf& shelf,
                   const std::string& text, const Allowed& allowed, size_t limit);

  sql::Database& database_;
  KeywordIndex keywords_;
  const std::unique_ptr<VectorIndex> vectors_;
};

}  // namespace tenon::retrieval
