#include "daemon/retrieval/catalog.h"

#include "daemon/retrieval/changes.h"
#include "daemon/retrieval/word_table.h"
#include "daemon/store/database.h"
#include "daemon/store/rows.h"

namespace tenon::retrieval {
namespace {

Shelf ReadShelf(const sql::Row& row) { return {row.Int(0), row.Int(1), {row.Int(2), row.Int(3)}}; }

// Its serial is zero if there is none.
Shelf FindShelf(sql::Connection& db, const CollectionScope& scope) {
  return ReadShelf(
      db.One("SELECT serial, revision, chunk_count, word_count FROM tenon_shelves"
             " WHERE collection = $1 AND tenant = $2",
             {scope.collection, scope.tenant}));
}

// Revisions follow the clock, so that none is used twice even after a backup is restored.
Shelf LockShelf(sql::Connection& db, const CollectionScope& scope) {
  return ReadShelf(
      db.One("INSERT INTO tenon_shelves (collection, tenant, revision) VALUES ($1, $2, {now})"
             " ON CONFLICT (collection, tenant) DO UPDATE SET revision = CASE"
             " WHEN tenon_shelves.revision < excluded.revision THEN excluded.revision"
             " ELSE tenon_shelves.revision + 1 END"
             " RETURNING serial, revision, chunk_count, word_count",
             {scope.collection, scope.tenant}));
}

// Ends every write that began with LockShelf.
void SaveShelf(sql::Connection& db, const Shelf& shelf, const Changes& changes) {
  LogChanges(db, shelf, changes);
  db.Execute("UPDATE tenon_shelves SET chunk_count = $2, word_count = $3 WHERE serial = $1",
             {shelf.serial, shelf.size.chunks, shelf.size.words});
}

void RemoveChunks(sql::Connection& db, Shelf& shelf, int64_t document, Changes& changes) {
  RemoveWords(db, document);
  for (const sql::Row& chunk :
       db.Query("DELETE FROM tenon_chunks WHERE document = $1 RETURNING word_count, serial",
                {document})) {
    changes.removed.push_back(chunk.Int(1));
    --shelf.size.chunks;
    shelf.size.words -= chunk.Int(0);
  }
}

std::string ModelOf(const std::string& model, const Vector& vector) {
  return absl::StrCat(model, "/", vector.size());
}

v1::DocumentInfo Describe(const std::string& description) {
  v1::DocumentInfo info;
  info.ParseFromString(description);
  return info;
}

v1::DocumentInfo ReadInfo(sql::Row& row) {
  v1::DocumentInfo info = Describe(row.Take(1));
  info.mutable_update_time()->set_seconds(row.Int(2) / 1000);
  return info;
}

// Vectors of two models cannot be compared, and a document without any would never be found.
absl::Status CheckModel(sql::Connection& db, const CollectionScope& scope, const Shelf& shelf,
                        const std::string& model) {
  sql::Row other = db.One(
      "SELECT id FROM tenon_documents WHERE shelf = $1 AND model < $2 AND chunk_count > 0 UNION ALL"
      " SELECT id FROM tenon_documents WHERE shelf = $1 AND model > $2 AND chunk_count > 0 LIMIT 1",
      {shelf.serial, model});
  if (!other) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "document ", store::Quoted(other.Take(0)), " of collection ", store::Quoted(scope.collection),
      " was not indexed with the present embedding model; index the documents again, after "
      "deleting them if the model has changed under the same name"));
}

Passages ReadPassages(sql::Connection& db, const Shelf& shelf, const Hits& hits) {
  std::vector<int64_t> chunks;
  for (const Hit& hit : hits) chunks.push_back(hit.chunk);
  std::vector<sql::Row> rows = db.Query(
      "SELECT c.serial, description, heading, text FROM tenon_chunks c"
      " JOIN tenon_documents d ON d.serial = c.document"
      " WHERE c.serial IN {list($1)} AND d.shelf + 0 = $2",
      {sql::List(chunks), shelf.serial});
  Passages passages;
  for (const Hit& hit : hits) {
    const auto row = std::ranges::find(rows, hit.chunk, [](const sql::Row& r) { return r.Int(0); });
    if (row == rows.end()) continue;
    passages.push_back(
        MakePassage(Describe(row->Take(1)), {row->Take(2), row->Take(3)}, hit.score));
  }
  return passages;
}

}  // namespace

Catalog::Catalog(sql::Database& database)
    : database_(database),
      vectors_(database.backend().dialect() == sql::Dialect::kSqlite ? MakeSqliteVectors()
                                                                     : MakePgvector()) {}

std::vector<bool> Catalog::Unchanged(sql::Connection& db, const CollectionScope& scope,
                                     std::span<const Incoming> documents) {
  const Shelf shelf = FindShelf(db, scope);
  std::vector<bool> unchanged;
  for (const Incoming& incoming : documents) {
    unchanged.push_back(
        db.One("SELECT fingerprint FROM tenon_documents WHERE shelf = $1 AND id = $2",
               {shelf.serial, incoming.document.info.id()})
            .Take(0) == incoming.fingerprint);
  }
  return unchanged;
}

void Catalog::Put(sql::Connection& db, const CollectionScope& scope, const std::string& model,
                  std::span<const Incoming> documents) {
  const auto embedded = std::ranges::find_if(documents, [](auto& d) { return !d.vectors.empty(); });
  if (embedded != documents.end()) vectors_->Prepare(db, embedded->vectors.front().size());
  Shelf shelf = LockShelf(db, scope);
  Changes changes;
  for (const auto& [document, fingerprint, vectors] : documents) {
    const int64_t serial =
        db.One(
              "INSERT INTO tenon_documents"
              " (shelf, id, fingerprint, model, chunk_count, updated, description)"
              " VALUES ($1, $2, $3, $4, $5, {now}, $6) ON CONFLICT (shelf, id) DO UPDATE SET"
              " fingerprint = $3, model = $4, chunk_count = $5, updated = {now}, description = $6"
              " RETURNING serial",
              {shelf.serial, document.info.id(), fingerprint,
               vectors.empty() ? "" : ModelOf(model, vectors.front()), std::ssize(document.chunks),
               document.info.SerializeAsString()})
            .Int(0);
    RemoveChunks(db, shelf, serial, changes);
    std::vector<std::string> labels;
    for (const auto& [key, value] : document.info.metadata()) {
      labels.push_back(MetadataTerm(key, value));
    }
    for (size_t i = 0; i < document.chunks.size(); ++i) {
      const Chunk& chunk = document.chunks[i];
      Terms terms = TermsOf(SearchText(document.info, chunk));
      for (const std::string& label : labels) terms.counts[label] = 1;
      const int64_t id = db.One(
                               "INSERT INTO tenon_chunks (document, word_count, heading, text)"
                               " VALUES ($1, $2, $3, $4) RETURNING serial",
                               {serial, terms.length, chunk.heading, chunk.text})
                             .Int(0);
      AddWords(db, shelf, id, terms);
      if (!vectors.empty()) vectors_->Add(db, shelf, id, vectors[i]);
      changes.added.push_back(id);
      ++shelf.size.chunks;
      shelf.size.words += terms.length;
    }
  }
  SaveShelf(db, shelf, changes);
}

int64_t Catalog::Delete(sql::Connection& db, const CollectionScope& scope,
                        std::span<const std::string> ids) {
  if (FindShelf(db, scope).serial == 0) return 0;
  Shelf shelf = LockShelf(db, scope);
  Changes changes;
  int64_t count = 0;
  for (const std::string& id : ids) {
    const sql::Row document = db.One(
        "SELECT serial FROM tenon_documents WHERE shelf = $1 AND id = $2", {shelf.serial, id});
    if (!document) continue;
    RemoveChunks(db, shelf, document.Int(0), changes);
    db.Execute("DELETE FROM tenon_documents WHERE serial = $1", {document.Int(0)});
    ++count;
  }
  SaveShelf(db, shelf, changes);
  return count;
}

absl::StatusOr<store::Page<v1::DocumentInfo>> Catalog::List(sql::Connection& db,
                                                            const CollectionScope& scope,
                                                            const store::Paging& paging) {
  const Shelf shelf = FindShelf(db, scope);
  return store::ReadPage(paging, 0, ReadInfo, [&](int64_t beyond, int64_t limit) {
    return db.Query(
        "SELECT serial, description, updated FROM tenon_documents WHERE shelf = $1 AND serial > $2"
        " ORDER BY serial LIMIT $3",
        {shelf.serial, beyond, limit});
  });
}

absl::StatusOr<Passages> Catalog::Search(sql::Connection& db, const CollectionScope& scope,
                                         const SearchQuery& query, const std::string& model,
                                         const Vector& vector) {
  const Shelf shelf = FindShelf(db, scope);
  if (shelf.size.chunks == 0) return Passages();
  const Allowed allowed = keywords_.Filter(db, shelf, query.filter);
  if (query.method == v1::SEARCH_METHOD_KEYWORD) {
    return ReadPassages(db, shelf, SearchWords(db, scope, shelf, query.text, allowed, query.top_k));
  }
  TENON_RETURN_IF_ERROR(CheckModel(db, scope, shelf, ModelOf(model, vector)));
  if (query.method == v1::SEARCH_METHOD_VECTOR) {
    return ReadPassages(db, shelf, vectors_->Search(db, shelf, vector, allowed, query.top_k));
  }
  // A chunk that both rankings place fairly high may beat one that only one of them likes.
  const size_t depth = std::max<size_t>(40, size_t{2} * query.top_k);
  const Hits by_keyword = SearchWords(db, scope, shelf, query.text, allowed, depth);
  const Hits by_vector = vectors_->Search(db, shelf, vector, allowed, depth);
  return ReadPassages(db, shelf, Fuse(by_keyword, by_vector, query.top_k));
}

Hits Catalog::SearchWords(sql::Connection& db, const CollectionScope& scope, const Shelf& shelf,
                          const std::string& text, const Allowed& allowed, size_t limit) {
  Hits hits = keywords_.Search(db, shelf, text, allowed, limit);
  if (keywords_.TakeWishToLoad(shelf)) {
    database_.ReadAtLeisure([this, scope](sql::Connection& later, const std::stop_token& stop) {
      keywords_.Load(later, FindShelf(later, scope), stop);
    });
  }
  return hits;
}

}  // namespace tenon::retrieval
