#pragma once

#include <span>
#include <stop_token>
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

using PostingsByTerm = absl::flat_hash_map<std::string, Postings>;

// Of those of the chunks that exist. They must be in rising order. Incomplete after a stop.
PostingsByTerm ReadWords(sql::Connection& db, std::span<const int64_t> chunks,
                         const std::stop_token& stop = {});

// In rising order.
std::vector<int64_t> ChunksOf(sql::Connection& db, const Shelf& shelf);

}  // namespace tenon::retrieval
