#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "daemon/retrieval/vector_index.h"
#include "daemon/store/migrations.h"

namespace tenon::retrieval {
namespace {

// The most that pgvector can index, at full and at half precision.
constexpr size_t kMostFull = 2000;
constexpr size_t kMostHalf = 4000;
// Similarities travel as integers, in these units.
constexpr float kUnits = 1e9;

const char* TypeFor(size_t dimensions) { return dimensions <= kMostFull ? "vector" : "halfvec"; }

std::string Literal(const Vector& vector) {
  return absl::StrCat("[", absl::StrJoin(vector, ","), "]");
}

// `<#>` gives the negated dot product.
Hits Nearest(sql::Connection& db, const std::string& column, const char* type,
             const std::string& where, sql::Parameters parameters) {
  Hits hits;
  for (const sql::Row& row :
       db.Query(absl::StrCat("SELECT chunk, (distance * -1e9)::bigint FROM (SELECT chunk, ", column,
                             " <#> (SELECT encode($1, 'escape')::", type,
                             ") AS distance FROM tenon_vectors WHERE ", where,
                             " ORDER BY distance LIMIT $2) nearest"),
                parameters)) {
    hits.push_back({row.Int(0), static_cast<float>(row.Int(1)) / kUnits});
  }
  return hits;
}

class Pgvector final : public VectorIndex {
 public:
  // Vectors of all sizes share a table, with an index for each size.
  void Prepare(sql::Connection& db, size_t dimensions) override {
    const bool indexed = dimensions <= kMostHalf;
    const std::string needed =
        absl::StrCat("tenon_vectors_", indexed ? absl::StrCat(dimensions) : "by_shelf");
    if (db.One("SELECT 1 WHERE to_regclass(encode($1, 'escape')) IS NOT NULL", {needed})) return;
    sql::LockSchema(db);
    db.Execute("CREATE EXTENSION IF NOT EXISTS vector");
    db.Execute(
        "CREATE TABLE IF NOT EXISTS tenon_vectors ("
        " chunk BIGINT PRIMARY KEY REFERENCES tenon_chunks ON DELETE CASCADE,"
        " shelf BIGINT NOT NULL, embedding vector NOT NULL)");
    db.Execute("CREATE INDEX IF NOT EXISTS tenon_vectors_by_shelf ON tenon_vectors (shelf)");
    if (!indexed) return;
    db.Execute(
        absl::Substitute("CREATE INDEX IF NOT EXISTS $0 ON tenon_vectors"
                         " USING hnsw ((embedding::$1($2)) $1_ip_ops)"
                         " WHERE vector_dims(embedding) = $2",
                         needed, TypeFor(dimensions), dimensions));
  }

  void Add(sql::Connection& db, const Shelf& shelf, int64_t chunk, const Vector& vector) override {
    db.Execute("INSERT INTO tenon_vectors VALUES ($1, $2, encode($3, 'escape')::vector)",
               {chunk, shelf.serial, Literal(vector)});
  }

 protected:
  Hits Approximate(sql::Connection& db, const Shelf& shelf, const Vector& query,
                   size_t limit) override {
    if (query.size() > kMostHalf) return {};
    // An iterative scan goes on past other shelves' vectors. "+ 0" rules out the index by shelf.
    db.Execute(
        "SELECT set_config('hnsw.ef_search', $1::text, true),"
        " set_config('hnsw.iterative_scan', 'relaxed_order', true)",
        {static_cast<int64_t>(std::max(kSearchBreadth, limit))});
    const char* type = TypeFor(query.size());
    return Nearest(db, absl::Substitute("embedding::$0($1)", type, query.size()), type,
                   absl::StrCat("shelf + 0 = $3 AND vector_dims(embedding) = ", query.size()),
                   {Literal(query), static_cast<int64_t>(limit), shelf.serial});
  }

  Hits Exact(sql::Connection& db, const Shelf& shelf, const Vector& query, const Allowed& allowed,
             size_t limit) override {
    const std::string chunks = allowed ? sql::List(*allowed) : "";
    return Nearest(db, "embedding", "vector", allowed ? "chunk IN {list($3)}" : "shelf = $3",
                   {Literal(query), static_cast<int64_t>(limit),
                    allowed ? sql::Parameter(chunks) : sql::Parameter(shelf.serial)});
  }
};

}  // namespace

std::unique_ptr<VectorIndex> MakePgvector() { return std::make_unique<Pgvector>(); }

}  // namespace tenon::retrieval
