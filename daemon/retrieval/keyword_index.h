#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "daemon/retrieval/collections.h"
#include "daemon/retrieval/shelf.h"
#include "daemon/retrieval/words.h"
#include "daemon/store/connection.h"

namespace tenon::retrieval {

// Finds chunks by their terms, in FTS5 or a PostgreSQL text search index. Safe to share between
// threads.
//
// The database only says where a term occurs, and BM25 is computed here: PostgreSQL has none, and
// that of FTS5 would weigh a word by other tenants' documents. The weights of recently used terms
// are cached, which matters most for common ones, as they cost most to read.
class KeywordIndex {
 public:
  static void Add(sql::Connection& db, const Shelf& shelf, int64_t chunk, const Terms& terms);
  // Must come before the document's chunks are deleted.
  static void Remove(sql::Connection& db, int64_t document);

  Allowed Filter(sql::Connection& db, const Shelf& shelf, const MetadataFilter& filter);
  Hits Search(sql::Connection& db, const Shelf& shelf, const std::string& query,
              const Allowed& allowed, size_t limit);

 private:
  struct Weights {
    int64_t revision = 0;
    std::string packed;
  };
  using Cache = absl::flat_hash_map<std::string, std::shared_ptr<const Weights>>;

  std::shared_ptr<const Weights> Find(sql::Connection& db, const Shelf& shelf,
                                      const std::string& term);
  void Remember(const std::string& key, std::shared_ptr<const Weights> weights);

  std::mutex mutex_;
  // When `recent_` is full it becomes `older_`, so what goes unused for that long is dropped.
  Cache recent_;
  Cache older_;
  size_t recent_bytes_ = 0;
};

}  // namespace tenon::retrieval
