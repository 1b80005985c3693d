#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/retrieval/collections.h"
#include "daemon/store/open.h"
#include "tests/daemon/store/test_database.h"

namespace tenon::testing {

inline v1::Document Doc(const std::string& id, const std::string& text,
                        const MetadataFilter& metadata = {}) {
  v1::Document document;
  document.set_id(id);
  document.set_text(text);
  document.mutable_metadata()->insert(metadata.begin(), metadata.end());
  return document;
}

inline v1::Collection WithEmbeddings(const std::string& base_url, const std::string& model = "m") {
  v1::Collection config;
  config.mutable_embeddings()->set_model(model);
  config.mutable_embeddings()->set_base_url(base_url);
  return config;
}

// One collection, named "docs", whose methods wait for their results.
struct BlockingCollection {
  BlockingCollection(Loop& loop, const Storage& storage, const v1::Collection& config = {})
      : loop(loop) {
    google::protobuf::Map<std::string, v1::Collection> configs;
    configs[scope.collection] = config;
    all = Must(Collections::Make(configs, storage.database, "/"));
  }

  BlockingCollection For(const std::string& tenant) const {
    BlockingCollection copy = *this;
    copy.scope.tenant = tenant;
    return copy;
  }

  auto Put(std::vector<v1::Document> documents,
           Callback<const v1::IndexProgress&> progress = nullptr) {
    return Await<v1::IndexProgress>(loop, [&](auto done) {
      return all->Put(loop, scope, std::move(documents), std::move(progress), done);
    });
  }
  auto Delete(const std::vector<std::string>& ids) {
    return Await<int64_t>(loop, [&](auto done) { return all->Delete(loop, scope, ids, done); });
  }
  auto List(const store::Paging& paging = {}) {
    return Await<store::Page<v1::DocumentInfo>>(
        loop, [&](auto done) { return all->List(loop, scope, paging, done); });
  }
  auto Search(const SearchQuery& query) {
    return Await<Passages>(loop, [&](auto done) { return all->Search(loop, scope, query, done); });
  }

  Loop& loop;
  CollectionScope scope{"docs", ""};
  std::shared_ptr<Collections> all;
};

inline std::vector<std::string> Sources(const absl::StatusOr<Passages>& passages) {
  std::vector<std::string> ids;
  for (const v1::Passage& passage : Must(passages)) ids.push_back(passage.document_id());
  return ids;
}

}  // namespace tenon::testing
