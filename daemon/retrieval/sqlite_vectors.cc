#include <bit>
#include <cstring>
#include <map>
#include <mutex>

#include "daemon/retrieval/changes.h"
#include "daemon/retrieval/graph.h"
#include "daemon/retrieval/vector_index.h"

namespace tenon::retrieval {
namespace {

static_assert(std::endian::native == std::endian::little,
              "vectors are stored as they are in memory");

// A shelf that is not searched for this long gives its memory back.
constexpr Duration kIdle = std::chrono::hours(6);

// The vectors of one shelf in memory. The table is the truth, and this follows its revisions.
class Mirror {
 public:
  std::shared_ptr<const Graph> At(sql::Connection& db, const Shelf& shelf, size_t dimensions) {
    const std::lock_guard lock(mutex_);
    // A transaction that began before the last change can do with the newer vectors.
    if (graph_ != nullptr && graph_->dimensions() == dimensions && shelf.revision <= revision_) {
      return graph_;
    }
    if (graph_ == nullptr || graph_->dimensions() != dimensions) Reset(dimensions);
    LoadNew(db, shelf);
    if (graph_->size() != static_cast<size_t>(shelf.size.chunks)) DropDeleted(db, shelf);
    if (graph_->worn()) {
      Reset(dimensions);
      LoadNew(db, shelf);
    }
    if (db.status().ok()) revision_ = shelf.revision;
    return graph_;
  }

 private:
  void Reset(size_t dimensions) {
    graph_ = std::make_shared<Graph>(dimensions);
    revision_ = last_chunk_ = 0;
  }

  void LoadNew(sql::Connection& db, const Shelf& shelf) {
    std::vector<std::pair<int64_t, Vector>> vectors;
    for (sql::Row& row : db.Query("SELECT chunk, embedding FROM tenon_vectors"
                                  " WHERE shelf = $1 AND chunk > $2 ORDER BY chunk",
                                  {shelf.serial, last_chunk_})) {
      const std::string bytes = row.Take(1);
      Vector vector(graph_->dimensions());
      std::memcpy(vector.data(), bytes.data(),
                  std::min(bytes.size(), vector.size() * sizeof(float)));
      vectors.emplace_back(last_chunk_ = row.Int(0), std::move(vector));
    }
    graph_->Add(std::move(vectors));
  }

  void DropDeleted(sql::Connection& db, const Shelf& shelf) {
    if (const std::optional<Changes> changes = ChangesSince(db, shelf, revision_)) {
      return graph_->Remove(changes->removed);
    }
    std::vector<int64_t> chunks;
    for (const sql::Row& row : db.Query(
             "SELECT chunk FROM tenon_vectors WHERE shelf = $1 ORDER BY chunk", {shelf.serial})) {
      chunks.push_back(row.Int(0));
    }
    if (db.status().ok()) graph_->Keep(chunks);
  }

  std::mutex mutex_;
  std::shared_ptr<Graph> graph_;
  int64_t revision_ = 0;
  int64_t last_chunk_ = 0;
};

class SqliteVectors final : public VectorIndex {
 public:
  void Add(sql::Connection& db, const Shelf& shelf, int64_t chunk, const Vector& vector) override {
    const std::string_view bytes(reinterpret_cast<const char*>(vector.data()),
                                 vector.size() * sizeof(float));
    db.Execute("INSERT INTO tenon_vectors VALUES ($1, $2, $3)", {chunk, shelf.serial, bytes});
  }

 protected:
  Hits Approximate(sql::Connection& db, const Shelf& shelf, const Vector& query,
                   size_t limit) override {
    return MirrorOf(shelf)->At(db, shelf, query.size())->Approximate(query, limit);
  }

  Hits Exact(sql::Connection& db, const Shelf& shelf, const Vector& query, const Allowed& allowed,
             size_t limit) override {
    return MirrorOf(shelf)->At(db, shelf, query.size())->Exact(query, allowed, limit);
  }

 private:
  struct Entry {
    std::shared_ptr<Mirror> mirror = std::make_shared<Mirror>();
    Instant used;
  };

  std::shared_ptr<Mirror> MirrorOf(const Shelf& shelf) {
    const Instant now = std::chrono::steady_clock::now();
    const std::lock_guard lock(mutex_);
    Entry& entry = mirrors_[shelf.serial];
    entry.used = now;
    if (now >= next_tidying_) {
      std::erase_if(mirrors_, [&](const auto& other) { return now - other.second.used > kIdle; });
      next_tidying_ = now + std::chrono::minutes(10);
    }
    return entry.mirror;
  }

  std::mutex mutex_;
  std::map<int64_t, Entry> mirrors_;
  Instant next_tidying_;
};

}  // namespace

std::unique_ptr<VectorIndex> MakeSqliteVectors() { return std::make_unique<SqliteVectors>(); }

}  // namespace tenon::retrieval
