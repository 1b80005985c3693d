#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "daemon/retrieval/collections.h"
#include "daemon/retrieval/recent.h"
#include "daemon/retrieval/shelf.h"
#include "daemon/retrieval/word_table.h"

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

  // Reading all of a shelf's terms at once is far cheaper than reading them one by one. This says,
  // once, that searches have read enough for that to pay, and that the cache has room.
  bool TakeWishToLoad(const Shelf& shelf);
  // Does nothing if another Load has answered the wish.
  void Load(sql::Connection& db, const Shelf& shelf, const std::stop_token& stop);

 private:
  struct Term {
    int64_t revision = 0;
    std::shared_ptr<const Postings> postings;
  };
  // What leads from one revision at which a shelf was searched to the next.
  struct Step {
    int64_t to = 0;
    PostingsByTerm added;
    std::vector<int64_t> removed;
  };
  struct Demand {
    int64_t read = 0;
    bool wished = false;
  };
  using Steps = std::vector<std::shared_ptr<const Step>>;

  // Records the step to the shelf's revision, unless that or a later one has been seen.
  void Follow(sql::Connection& db, const Shelf& shelf);
  std::shared_ptr<const Postings> Find(sql::Connection& db, const Shelf& shelf,
                                       const std::string& term);
  // Needs the lock.
  void Keep(const std::string& key, const Term& term);
  // Empty if no steps lead from the term's revision to the shelf's. Needs the lock.
  Steps PathFrom(const Term& term, const Shelf& shelf);
  static std::shared_ptr<const Postings> Patch(const Term& term, const std::string& key,
                                               const Steps& steps);

  std::mutex mutex_;
  // The newest revision seen, by shelf.
  Recent<int64_t, int64_t> heads_{size_t{8} << 20};
  // By shelf and the revision that they lead from.
  Recent<std::pair<int64_t, int64_t>, std::shared_ptr<const Step>> steps_{size_t{32} << 20};
  // By shelf: the occurrences read term by term since the last wish, and whether a wish is open.
  Recent<int64_t, Demand> demand_{size_t{8} << 20};
  // By stored term.
  Recent<std::string, Term> terms_{size_t{160} << 20};
};

}  // namespace tenon::retrieval
