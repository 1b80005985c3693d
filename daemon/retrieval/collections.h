#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/contracts/store.h"
#include "tenon/v1/retrieval.pb.h"

namespace tenon {

namespace sql {
class Database;
}

using Passages = std::vector<v1::Passage>;
// Values that a document's metadata must all have.
using MetadataFilter = std::map<std::string, std::string>;

// One collection, as one tenant sees it.
struct CollectionScope {
  std::string collection;
  std::string tenant;
};

struct SearchQuery {
  // Plain words. Of a long text, the first and last 2 KB count.
  std::string text;
  // Zero means 5. At most 100.
  uint32_t top_k = 0;
  MetadataFilter filter;
  v1::SearchMethod method = v1::SEARCH_METHOD_UNSPECIFIED;
};

// The config file's collections, kept in the store's database. Safe to share between threads. It
// must outlive its Pendings.
//
// Errors are those of Store, NotFound for a collection that is not configured, PermissionDenied
// for a tenant's change to a shared one, and those of the embeddings endpoint.
class Collections {
 public:
  // Checks the config and reads the environment. It touches neither database nor network.
  static absl::StatusOr<std::shared_ptr<Collections>> Make(
      const google::protobuf::Map<std::string, v1::Collection>& config,
      std::shared_ptr<sql::Database> database, const std::filesystem::path& base);

  virtual ~Collections() = default;

  // Whether a collection exists and can be searched in this way.
  virtual absl::Status Check(const std::string& collection, v1::SearchMethod method) const = 0;

  // Adds or replaces documents. If any is invalid, none is stored. After another failure, or if the
  // Pending is dropped, some are stored, and a repeat skips those. `progress` may be null.
  virtual Pending Put(Loop& loop, const CollectionScope& scope, std::vector<v1::Document> documents,
                      Callback<const v1::IndexProgress&> progress,
                      store::Done<v1::IndexProgress> done) = 0;

  // Counts the documents that there were among `ids`.
  virtual Pending Delete(Loop& loop, const CollectionScope& scope, std::vector<std::string> ids,
                         store::Done<int64_t> done) = 0;

  // In the order in which they were first stored.
  virtual Pending List(Loop& loop, const CollectionScope& scope, store::Paging paging,
                       store::Done<store::Page<v1::DocumentInfo>> done) = 0;

  // Best first. It sees every write that has finished, in any process.
  virtual Pending Search(Loop& loop, const CollectionScope& scope, SearchQuery query,
                         store::Done<Passages> done) = 0;
};

}  // namespace tenon
