#include "daemon/retrieval/keyword_index.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace tenon::retrieval {
namespace {

constexpr size_t kGenerationBytes = size_t{64} << 20;
// BM25 barely tells higher counts apart, and PostgreSQL's positions are limited.
constexpr uint32_t kMaxCount = 255;

// Each shelf has terms of its own, so a search never reads another tenant's entries.
std::string Stored(const Shelf& shelf, const std::string& term) {
  return absl::StrCat(shelf.serial, term);
}

std::vector<Occurrence> ReadOccurrences(sql::Connection& db, const std::string& stored) {
  const char* sql =
      db.dialect() == sql::Dialect::kSqlite
          ? "SELECT doc / 65536, 1, doc % 65536 FROM tenon_word_instances"
            " WHERE term = CAST($1 AS TEXT)"
          // Marks the term, drops all others, and reads the number out of "'term':3A".
          : "SELECT chunk, rtrim(split_part(ts_filter(setweight(words, 'A',"
            " ARRAY[encode($1, 'escape')]), '{a}')::text, ':', 2), 'A')::bigint, word_count"
            " FROM tenon_words WHERE words @@ (SELECT encode($1, 'escape')::tsquery) ORDER BY "
            "chunk";
  std::vector<Occurrence> occurrences;
  for (const sql::Row& row : db.Query(sql, {stored})) {
    if (occurrences.empty() || occurrences.back().chunk != row.Int(0)) {
      occurrences.push_back({.chunk = row.Int(0), .chunk_length = row.Int(2)});
    }
    occurrences.back().count += row.Int(1);
  }
  return occurrences;
}

// A third of the size of Hits: each chunk as a varint of its distance from the last, then its
// weight.
std::string Pack(const Hits& hits) {
  std::string packed;
  int64_t last = 0;
  for (const Hit& hit : hits) {
    uint64_t gap = hit.chunk - std::exchange(last, hit.chunk);
    for (; gap >= 0x80; gap >>= 7) packed += static_cast<char>(gap | 0x80);
    packed += static_cast<char>(gap);
    packed.append(reinterpret_cast<const char*>(&hit.score), sizeof hit.score);
  }
  packed.shrink_to_fit();
  return packed;
}

Hits Unpack(const std::string& packed) {
  Hits hits;
  hits.reserve(packed.size() / (1 + sizeof(float)));
  Hit hit;
  for (size_t at = 0; at < packed.size(); at += sizeof hit.score) {
    for (int shift = 0;; shift += 7) {
      const auto byte = static_cast<uint8_t>(packed[at++]);
      hit.chunk += int64_t{byte & 0x7F} << shift;
      if (byte < 0x80) break;
    }
    std::memcpy(&hit.score, &packed[at], sizeof hit.score);
    hits.push_back(hit);
  }
  return hits;
}

}  // namespace

void KeywordIndex::Add(sql::Connection& db, const Shelf& shelf, int64_t chunk, const Terms& terms) {
  const bool sqlite = db.dialect() == sql::Dialect::kSqlite;
  std::string words;
  for (const auto& [term, all] : terms.counts) {
    const std::string stored = Stored(shelf, term);
    const uint32_t count = std::min(all, kMaxCount);
    if (sqlite) {
      for (uint32_t i = 0; i < count; ++i) absl::StrAppend(&words, stored, " ");
    } else {
      absl::StrAppend(&words, stored, ":", count, " ");
    }
  }
  if (sqlite) {
    db.Execute(
        "INSERT INTO tenon_words (rowid, words) "
        "VALUES ($1 * 65536 + $2, CAST($3 AS TEXT))",
        {chunk, terms.length, words});
  } else {
    db.Execute("INSERT INTO tenon_words VALUES ($1, $2, encode($3, 'escape')::tsvector)",
               {chunk, terms.length, words});
  }
}

void KeywordIndex::Remove(sql::Connection& db, int64_t document) {
  // A virtual table cannot have the foreign key that does this on PostgreSQL.
  if (db.dialect() != sql::Dialect::kSqlite) return;
  db.Execute(
      "DELETE FROM tenon_words WHERE rowid IN"
      " (SELECT serial * 65536 + word_count FROM tenon_chunks WHERE document = $1)",
      {document});
}

Allowed KeywordIndex::Filter(sql::Connection& db, const Shelf& shelf,
                             const MetadataFilter& filter) {
  Allowed allowed;
  for (const auto& [key, value] : filter) {
    std::vector<int64_t> both;
    for (const Hit& hit : Unpack(Find(db, shelf, MetadataTerm(key, value))->packed)) {
      if (Allows(allowed, hit.chunk)) both.push_back(hit.chunk);
    }
    allowed = std::move(both);
  }
  return allowed;
}

Hits KeywordIndex::Search(sql::Connection& db, const Shelf& shelf, const std::string& query,
                          const Allowed& allowed, size_t limit) {
  std::vector<Hits> terms;
  for (const std::string& term : QueryTerms(query)) {
    terms.push_back(Unpack(Find(db, shelf, term)->packed));
  }
  return SumTerms({terms.begin(), terms.end()}, allowed, limit);
}

std::shared_ptr<const KeywordIndex::Weights> KeywordIndex::Find(sql::Connection& db,
                                                                const Shelf& shelf,
                                                                const std::string& term) {
  const std::string key = Stored(shelf, term);
  std::unique_lock lock(mutex_);
  for (Cache* cache : {&recent_, &older_}) {
    const auto found = cache->find(key);
    if (found == cache->end() || found->second->revision != shelf.revision) continue;
    std::shared_ptr<const Weights> weights = found->second;
    if (cache == &older_) Remember(key, weights);
    return weights;
  }
  lock.unlock();
  auto weights = std::make_shared<const Weights>(
      Weights{shelf.revision, Pack(WeighTerm(ReadOccurrences(db, key), shelf.size))});
  lock.lock();
  if (db.status().ok()) Remember(key, weights);
  return weights;
}

void KeywordIndex::Remember(const std::string& key, std::shared_ptr<const Weights> weights) {
  constexpr size_t kOverhead = 200;
  if (recent_bytes_ > kGenerationBytes) {
    older_ = std::exchange(recent_, {});
    recent_bytes_ = 0;
  }
  recent_bytes_ += kOverhead + weights->packed.size();
  recent_[key] = std::move(weights);
}

}  // namespace tenon::retrieval
