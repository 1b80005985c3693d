#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "daemon/retrieval/collections.h"
#include "daemon/retrieval/recent.h"
#include "daemon/retrieval/shelf.h"
#include "daemon/store/connection.h"

namespace tenon::retrieval {

// Finds chunks by their terms, exactly as the transaction sees them. Safe to share between threads.
//
// The database only says where a term occurs, and BM25 is computed here: PostgreSQL has none, and
// that of FTS5 would weigh a word by other tenants' documents. Reading a common term is slow, so
// the postings of recently used terms are cached, and after a write they are patched from the
// shelf's log of changes rather than read again.
class KeywordIndex {
 public:
  Allowed Filter(sql::Connection& db, const Shelf& shelf, const MetadataFilter& filter);
  Hits Search(sql::Connection& db, const Shelf& shelf, const std::string& query,
              const Allowed& allowed, size_t limit);

 private:
  struct Term {
    int64_t revision = 0;
    std::shared_ptr<const Postings> postings;
  };
  // What leads from one revision at which a shelf was searched to the next.
  struct Step {
    int64_t to = 0;
    absl::flat_hash_map<std::string, Postings> added;
    std::vector<int64_t> removed;
  };
  using Steps = std::vector<std::shared_ptr<const Step>>;

  // Records the step to the shelf's revision, unless that or a later one has been seen.
  void Follow(sql::Connection& db, const Shelf& shelf);
  std::shared_ptr<const Postings> Find(sql::Connection& db, const Shelf& shelf,
                                       const std::string& term);
  // Empty if no steps lead from the term's revision to the shelf's. Needs the lock.
  Steps PathFrom(const Term& term, const Shelf& shelf);
  static std::shared_ptr<const Postings> Patch(const Term& term, const std::string& key,
                                               const Steps& steps);

  std::mutex mutex_;
  // The newest revision seen, by shelf.
  Recent<int64_t, int64_t> heads_{size_t{8} << 20};
  // By shelf and the revision that they lead from.
  Recent<std::pair<int64_t, int64_t>, std::shared_ptr<const Step>> steps_{size_t{32} << 20};
  // By stored term.
  Recent<std::string, Term> terms_{size_t{160} << 20};
};

}  // namespace tenon::retrieval
