#include "daemon/retrieval/collections.h"

#include <optional>

#include "daemon/retrieval/indexing.h"
#include "daemon/retrieval/query.h"
#include "daemon/store/rows.h"

namespace tenon {
namespace retrieval {
namespace {

struct Settings {
  bool shared = false;
  size_t chunk_size = kDefaultChunkSize;
  std::optional<Embedder> embedder;
};

absl::StatusOr<Settings> ReadSettings(const std::string& name, const v1::Collection& config,
                                      const std::filesystem::path& base) {
  TENON_RETURN_IF_ERROR(store::CheckNames({{"the name", name}}));
  Settings settings{.shared = config.shared()};
  if (config.chunk_size() != 0) settings.chunk_size = config.chunk_size();
  if (settings.chunk_size < 100 || settings.chunk_size > 16000) {
    return InvalidArgument("chunk_size must be from 100 to 16000");
  }
  if (config.has_embeddings()) {
    absl::StatusOr<Embedder> embedder = Embedder::Make(config.embeddings(), base);
    if (!embedder.ok()) return Within("embeddings", embedder.status());
    settings.embedder = *std::move(embedder);
  }
  return settings;
}

// Holds whichever step of a search is under way.
struct Steps : Operation {
  Pending current;
};

class StoredCollections final : public Collections {
 public:
  StoredCollections(std::map<std::string, Settings> settings, std::shared_ptr<sql::Database> db)
      : settings_(std::move(settings)), db_(std::move(db)), catalog_(&db_->Cache<Catalog>()) {}

  absl::Status Check(const std::string& collection, v1::SearchMethod method) const override {
    const auto found = settings_.find(collection);
    if (found == settings_.end()) {
      std::vector<std::string_view> names;
      for (const auto& entry : settings_) names.push_back(entry.first);
      return absl::NotFoundError(absl::StrCat("the config file has no collection ",
                                              store::Quoted(collection),
                                              DidYouMean(collection, names)));
    }
    if (!v1::SearchMethod_IsValid(method)) return InvalidArgument("unknown search method");
    if (!found->second.embedder &&
        (method == v1::SEARCH_METHOD_VECTOR || method == v1::SEARCH_METHOD_HYBRID)) {
      return InvalidArgument("collection ", store::Quoted(collection),
                             " has no `embeddings`, so it can only be searched by keyword");
    }
    return absl::OkStatus();
  }

  Pending Put(Loop& loop, const CollectionScope& scope, std::vector<v1::Document> documents,
              Callback<const v1::IndexProgress&> progress,
              store::Done<v1::IndexProgress> done) override {
    auto to = Resolve(scope, sql::Access::kWrite);
    if (!to.ok()) return Answer(loop, std::move(done), to.status());
    return Index(loop, *std::move(to), std::move(documents), std::move(progress), std::move(done));
  }

  Pending Delete(Loop& loop, const CollectionScope& scope, std::vector<std::string> ids,
                 store::Done<int64_t> done) override {
    const auto to = Resolve(scope, sql::Access::kWrite);
    if (!to.ok()) return Answer(loop, std::move(done), to.status());
    auto work = [scope = to->scope, ids = std::move(ids)](sql::Connection& db) {
      return absl::StatusOr<int64_t>(Catalog::Delete(db, scope, ids));
    };
    return db_->Write(loop, WriteOrder(to->scope), std::move(work), std::move(done));
  }

  Pending List(Loop& loop, const CollectionScope& scope, store::Paging paging,
               store::Done<store::Page<v1::DocumentInfo>> done) override {
    const auto from = Resolve(scope, sql::Access::kRead);
    if (!from.ok()) return Answer(loop, std::move(done), from.status());
    auto work = [scope = from->scope, paging = std::move(paging)](sql::Connection& db) {
      return Catalog::List(db, scope, paging);
    };
    return db_->Read(loop, std::move(work), std::move(done));
  }

  Pending Search(Loop& loop, const CollectionScope& scope, SearchQuery query,
                 store::Done<Passages> done) override {
    const auto from = Resolve(scope, sql::Access::kRead, query.method);
    const auto top_k = from.ok() ? TopK(query.top_k) : from.status();
    if (!top_k.ok()) return Answer(loop, std::move(done), top_k.status());
    query.top_k = *top_k;
    query.text = Shortened(query.text);
    if (query.text.empty()) return Answer(loop, std::move(done), Passages());
    if (query.method == v1::SEARCH_METHOD_UNSPECIFIED) {
      query.method = from->embedder ? v1::SEARCH_METHOD_HYBRID : v1::SEARCH_METHOD_KEYWORD;
    }
    if (query.method == v1::SEARCH_METHOD_KEYWORD) {
      return Rank(loop, *from, std::move(query), {}, std::move(done));
    }
    auto steps = std::make_unique<Steps>();
    steps->current = from->embedder->Embed(
        loop, Embedder::Purpose::kQuery, {&query.text, 1},
        [&loop, &current = steps->current, from = *from, query,
         done = std::move(done)](absl::StatusOr<std::vector<Vector>> vectors) mutable {
          if (!vectors.ok()) return done(vectors.status());
          current =
              Rank(loop, from, std::move(query), std::move(vectors->front()), std::move(done));
        });
    return steps;
  }

 private:
  static Pending Rank(Loop& loop, const Destination& from, SearchQuery query, Vector vector,
                      store::Done<Passages> done) {
    auto work = [catalog = from.catalog, scope = from.scope, query = std::move(query),
                 model = from.embedder ? from.embedder->identity() : "",
                 vector = std::move(vector)](sql::Connection& db) {
      return catalog->Search(db, scope, query, model, vector);
    };
    return from.database.Read(loop, std::move(work), std::move(done));
  }

  absl::StatusOr<Destination> Resolve(
      CollectionScope scope, sql::Access access,
      v1::SearchMethod method = v1::SEARCH_METHOD_UNSPECIFIED) const {
    TENON_RETURN_IF_ERROR(Check(scope.collection, method));
    TENON_RETURN_IF_ERROR(store::CheckNames({{"the tenant", scope.tenant}}));
    const Settings& settings = settings_.at(scope.collection);
    if (settings.shared && access == sql::Access::kWrite && !scope.tenant.empty()) {
      return absl::PermissionDeniedError(absl::StrCat(
          "collection ", store::Quoted(scope.collection),
          " is shared by all tenants, so only a caller without a tenant may change it"));
    }
    if (settings.shared) scope.tenant.clear();
    return Destination{*db_, catalog_, std::move(scope), settings.chunk_size,
                       settings.embedder ? &*settings.embedder : nullptr};
  }

  const std::map<std::string, Settings> settings_;
  const std::shared_ptr<sql::Database> db_;
  Catalog* const catalog_;
};

}  // namespace
}  // namespace retrieval

absl::StatusOr<std::shared_ptr<Collections>> Collections::Make(
    const google::protobuf::Map<std::string, v1::Collection>& config,
    std::shared_ptr<sql::Database> database, const std::filesystem::path& base) {
  std::map<std::string, retrieval::Settings> all;
  for (const auto& [name, collection] : config) {
    auto settings = retrieval::ReadSettings(name, collection, base);
    if (!settings.ok()) return Within("collection " + store::Quoted(name), settings.status());
    all[name] = *std::move(settings);
  }
  return std::make_shared<retrieval::StoredCollections>(std::move(all), std::move(database));
}

}  // namespace tenon
