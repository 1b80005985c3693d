#pragma once

#include <span>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "daemon/retrieval/shelf.h"
#include "daemon/retrieval/words.h"
#include "daemon/store/connection.h"

// The terms of chunks, in FTS5 or a PostgreSQL text search index.
namespace tenon::retrieval {

// Each shelf has terms of its own, so a search never reads another tenant's entries.
std::string StoredTerm(const Shelf& shelf, const std::string& term);

void AddWords(sql::Connection& db, const Shelf& shelf, int64_t chunk, const Terms& terms);
// Must come before the document's chunks are deleted.
void RemoveWords(sql::Connection& db, int64_t document);

// Takes time in proportion to the chunks that have the term.
Postings ReadPostings(sql::Connection& db, const std::string& stored_term);

// By stored term, for those of the chunks that exist.
absl::flat_hash_map<std::string, Postings> ReadWords(sql::Connection& db,
                                                     std::span<const int64_t> chunks);

}  // namespace tenon::retrieval
