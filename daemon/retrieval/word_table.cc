#include "daemon/retrieval/word_table.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace tenon::retrieval {
namespace {

bool IsSqlite(const sql::Connection& db) { return db.dialect() == sql::Dialect::kSqlite; }

// SQLite gives "a a b ", and PostgreSQL "'a':2 'b':1".
template <typename Visit>
void ForEachTerm(absl::string_view words, Visit visit) {
  while (!words.empty()) {
    const absl::string_view word = words.substr(0, words.find(' '));
    int64_t count = 0;
    do {
      words.remove_prefix(std::min(word.size() + 1, words.size()));
      ++count;
    } while (absl::StartsWith(words, word) && absl::StartsWith(words.substr(word.size()), " "));
    if (const size_t colon = word.find(':'); colon == word.npos) {
      visit(word, count);
    } else if (absl::SimpleAtoi(word.substr(colon + 1), &count)) {
      visit(word.substr(1, colon - 2), count);
    }
  }
}

}  // namespace

std::string StoredTerm(const Shelf& shelf, const std::string& term) {
  return absl::StrCat(shelf.serial, term);
}

void AddWords(sql::Connection& db, const Shelf& shelf, int64_t chunk, const Terms& terms) {
  std::string words;
  for (const auto& [term, all] : terms.counts) {
    const std::string stored = StoredTerm(shelf, term);
    const int64_t count = std::min<int64_t>(all, kMaxCount);
    if (IsSqlite(db)) {
      for (int64_t i = 0; i < count; ++i) absl::StrAppend(&words, stored, " ");
    } else {
      absl::StrAppend(&words, stored, ":", count, " ");
    }
  }
  db.Execute(IsSqlite(db) ? "INSERT INTO tenon_words (rowid, words)"
                            " VALUES ($1 * 65536 + $2, CAST($3 AS TEXT))"
                          : "INSERT INTO tenon_words"
                            " VALUES ($1, $2, encode($3, 'escape')::tsvector)",
             {chunk, terms.length, words});
}

void RemoveWords(sql::Connection& db, int64_t document) {
  // A virtual table cannot have the foreign key that does this on PostgreSQL.
  if (!IsSqlite(db)) return;
  db.Execute(
      "DELETE FROM tenon_words WHERE rowid IN"
      " (SELECT serial * 65536 + word_count FROM tenon_chunks WHERE document = $1)",
      {document});
}

Postings ReadPostings(sql::Connection& db, const std::string& stored_term) {
  const char* sql =
      IsSqlite(db)
          ? "SELECT doc / 65536, 1, doc % 65536 FROM tenon_word_instances"
            " WHERE term = CAST($1 AS TEXT)"
          // Marks the term, drops all others, and reads the number out of "'term':3A".
          : "SELECT chunk, rtrim(split_part(ts_filter(setweight(words, 'A',"
            " ARRAY[encode($1, 'escape')]), '{a}')::text, ':', 2), 'A')::bigint, word_count"
            " FROM tenon_words WHERE words @@ (SELECT encode($1, 'escape')::tsquery)"
            " ORDER BY chunk";
  const std::vector<sql::Row> rows = db.Query(sql, {stored_term});
  Postings postings;
  postings.Reserve(rows.size());
  int64_t count = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    count += rows[i].Int(1);
    if (i + 1 < rows.size() && rows[i + 1].Int(0) == rows[i].Int(0)) continue;
    postings.Add({rows[i].Int(0), std::exchange(count, 0), rows[i].Int(2)});
  }
  return postings;
}

PostingsByTerm ReadWords(sql::Connection& db, std::span<const int64_t> chunks,
                         const std::stop_token& stop) {
  constexpr size_t kPage = 1000;
  const char* sql =
      IsSqlite(db) ? "SELECT rowid / 65536, rowid % 65536, words FROM tenon_words WHERE rowid IN"
                     " (SELECT serial * 65536 + word_count FROM tenon_chunks"
                     " WHERE serial IN {list($1)}) ORDER BY rowid"
                   : "SELECT chunk, word_count, words::text FROM tenon_words"
                     " WHERE chunk IN {list($1)} ORDER BY chunk";
  PostingsByTerm postings;
  for (size_t at = 0; at < chunks.size() && !stop.stop_requested(); at += kPage) {
    const auto page = chunks.subspan(at, std::min(kPage, chunks.size() - at));
    for (sql::Row& row : db.Query(sql, {sql::List(page)})) {
      ForEachTerm(row.Take(2), [&](absl::string_view term, int64_t count) {
        postings[term].Add({row.Int(0), count, row.Int(1)});
      });
    }
  }
  return postings;
}

std::vector<int64_t> ChunksOf(sql::Connection& db, const Shelf& shelf) {
  std::vector<int64_t> chunks;
  for (const sql::Row& row : db.Query("SELECT c.serial FROM tenon_documents d JOIN tenon_chunks c"
                                      " ON c.document = d.serial WHERE d.shelf = $1",
                                      {shelf.serial})) {
    chunks.push_back(row.Int(0));
  }
  std::ranges::sort(chunks);
  return chunks;
}

}  // namespace tenon::retrieval
