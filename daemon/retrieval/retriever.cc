#include "daemon/retrieval/retriever.h"

#include <cstdlib>

#include "daemon/retrieval/bm25.h"
#include "daemon/retrieval/chunks.h"
#include "daemon/retrieval/query.h"
#include "daemon/retrieval/words.h"
#include "daemon/rpc/channel.h"
#include "daemon/store/rows.h"
#include "tenon/v1/retriever_service.pb.h"

namespace tenon {
namespace retrieval {
namespace {

// Binds the filters, which is all that the three sources have in common.
class Filtered : public Retriever {
 public:
  Filtered(const v1::Retrieval& config, uint32_t top_k)
      : bound_(config.filters().begin(), config.filters().end()),
        query_{"", top_k, {config.where().begin(), config.where().end()}, config.method()} {}

  absl::Status CheckContext(const Context& context) const final { return Bind(context).status(); }

  Pending Retrieve(Loop& loop, std::string_view text, const Context& context,
                   const std::string& tenant, store::Done<Passages> done) const final {
    absl::StatusOr<SearchQuery> query = Bind(context);
    if (!query.ok()) return Answer(loop, std::move(done), query.status());
    query->text = Shortened(text);
    return Search(loop, *std::move(query), context, tenant, std::move(done));
  }

 private:
  virtual Pending Search(Loop& loop, SearchQuery query, const Context& context,
                         const std::string& tenant, store::Done<Passages> done) const = 0;

  absl::StatusOr<SearchQuery> Bind(const Context& context) const {
    SearchQuery query = query_;
    for (const auto& [metadata_key, context_key] : bound_) {
      const auto found = context.find(context_key);
      if (found == context.end() || found->second.empty()) {
        return InvalidArgument("the run's context has no ", store::Quoted(context_key),
                               ", which the retrieval filter on ", store::Quoted(metadata_key),
                               " needs");
      }
      query.filter[metadata_key] = found->second;
    }
    return query;
  }

  const std::map<std::string, std::string> bound_;
  const SearchQuery query_;
};

class FromCollection final : public Filtered {
 public:
  FromCollection(const v1::Retrieval& config, uint32_t top_k, std::shared_ptr<Collections> all)
      : Filtered(config, top_k), name_(config.collection()), collections_(std::move(all)) {}

 private:
  Pending Search(Loop& loop, SearchQuery query, const Context& /*context*/,
                 const std::string& tenant, store::Done<Passages> done) const override {
    return collections_->Search(loop, {name_, tenant}, std::move(query), std::move(done));
  }

  const std::string name_;
  const std::shared_ptr<Collections> collections_;
};

class FromDocuments final : public Filtered {
 public:
  FromDocuments(const v1::Retrieval& config, uint32_t top_k, std::vector<ParsedDocument> documents)
      : Filtered(config, top_k),
        whole_(config.top_k() == 0 && config.mode() != v1::RETRIEVAL_MODE_TOOL),
        documents_(std::move(documents)) {
    for (const ParsedDocument& document : documents_) {
      if (whole_) {
        pieces_.push_back(
            {&document.info, {"", std::string(absl::StripAsciiWhitespace(document.body))}});
        continue;
      }
      for (const Chunk& chunk : document.chunks) {
        const Terms terms = TermsOf(SearchText(document.info, chunk));
        for (const auto& [term, count] : terms.counts) {
          postings_[term].Add({corpus_.chunks, count, terms.length});
        }
        pieces_.push_back({&document.info, chunk});
        corpus_ = {corpus_.chunks + 1, corpus_.words + terms.length};
      }
    }
  }

 private:
  struct Piece {
    const v1::DocumentInfo* document;
    Chunk chunk;
  };

  Pending Search(Loop& loop, SearchQuery query, const Context& /*context*/,
                 const std::string& /*tenant*/, store::Done<Passages> done) const override {
    std::vector<int64_t> allowed;
    for (int64_t i = 0; i < std::ssize(pieces_); ++i) {
      const auto& metadata = pieces_[i].document->metadata();
      const auto matches = [&](const auto& wanted) {
        return metadata.contains(wanted.first) && metadata.at(wanted.first) == wanted.second;
      };
      if (std::ranges::all_of(query.filter, matches)) allowed.push_back(i);
    }
    Passages passages;
    for (const auto& [piece, score] : Choose(query, std::move(allowed))) {
      passages.push_back(MakePassage(*pieces_[piece].document, pieces_[piece].chunk, score));
    }
    return Answer(loop, std::move(done), std::move(passages));
  }

  Hits Choose(const SearchQuery& query, std::vector<int64_t> allowed) const {
    if (whole_) {
      Hits all;
      for (const int64_t piece : allowed) all.push_back({piece});
      return all;
    }
    std::vector<const Postings*> terms;
    for (const std::string& term : QueryTerms(query.text)) {
      if (const auto it = postings_.find(term); it != postings_.end()) {
        terms.push_back(&it->second);
      }
    }
    return RankByBm25(terms, corpus_, std::move(allowed), query.top_k);
  }

  const bool whole_;
  const std::vector<ParsedDocument> documents_;
  std::vector<Piece> pieces_;
  Corpus corpus_;
  absl::flat_hash_map<std::string, Postings> postings_;
};

absl::StatusOr<Passages> ReadAnswer(const absl::StatusOr<std::string>& body,
                                    const SearchQuery& query) {
  if (!body.ok()) return body.status();
  v1::RetrieveResponse response;
  if (!response.ParseFromString(*body)) return absl::InternalError("its answer is malformed");
  Passages passages;
  for (v1::Passage& passage : *response.mutable_passages()) {
    if (passages.size() == query.top_k) break;
    for (const auto& [key, value] : query.filter) {
      if (passage.metadata().contains(key) && passage.metadata().at(key) != value) {
        return absl::InternalError("it ignored the filter on " + store::Quoted(key));
      }
    }
    passages.push_back(std::move(passage));
  }
  return passages;
}

class FromService final : public Filtered {
 public:
  FromService(const v1::Retrieval& config, uint32_t top_k, rpc::Channel channel)
      : Filtered(config, top_k), config_(config), channel_(std::move(channel)) {
    const char* token = std::getenv(config.token_env().c_str());
    if (token != nullptr) token_ = std::string(absl::StripAsciiWhitespace(token));
  }

 private:
  Pending Search(Loop& loop, SearchQuery query, const Context& context, const std::string& tenant,
                 store::Done<Passages> done) const override {
    v1::RetrieveRequest message;
    message.set_query(query.text);
    message.set_top_k(query.top_k);
    message.mutable_filters()->insert(query.filter.begin(), query.filter.end());
    *message.mutable_context() = context;
    message.set_tenant(tenant);
    rpc::Request request{"/tenon.v1.RetrieverService/Retrieve", message.SerializeAsString(),
                         Loop::Now() + FromProto(config_.timeout(), std::chrono::seconds(30))};
    if (!token_.empty()) {
      request.metadata.emplace_back("authorization", "Bearer " + token_);
    } else if (!config_.token_env().empty()) {
      return Answer(
          loop, std::move(done),
          absl::FailedPreconditionError("the retriever needs a token: set " + config_.token_env()));
    }
    return channel_.Call(loop, std::move(request),
                         [this, query = std::move(query),
                          done = std::move(done)](absl::StatusOr<std::string> body) mutable {
                           absl::StatusOr<Passages> passages = ReadAnswer(body, query);
                           if (passages.ok()) return done(std::move(passages));
                           done(Within("the retriever at " + config_.grpc(), passages.status()));
                         });
  }

  const v1::Retrieval config_;
  const rpc::Channel channel_;
  std::string token_;
};

absl::Status CheckConfig(const v1::Retrieval& config) {
  const bool collection = !config.collection().empty();
  const bool grpc = !config.grpc().empty();
  if (int{collection} + int{grpc} + int{!config.documents().empty()} != 1) {
    return InvalidArgument("a retrieval needs exactly one of `collection`, `grpc` and `documents`");
  }
  if (!collection && config.method() != v1::SEARCH_METHOD_UNSPECIFIED) {
    return InvalidArgument("`method` applies only to a `collection`");
  }
  if (!grpc && (config.has_timeout() || config.has_tls() || !config.token_env().empty())) {
    return InvalidArgument("`timeout`, `tls` and `token_env` apply only to `grpc`");
  }
  for (const auto& [key, context_key] : config.filters()) {
    if (context_key.empty() || config.where().contains(key)) {
      return InvalidArgument("the filter on ", store::Quoted(key),
                             " must name a key of the context, and not be in `where` too");
    }
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace retrieval

absl::StatusOr<std::shared_ptr<Retriever>> Retriever::Make(const v1::Retrieval& config,
                                                           std::shared_ptr<Collections> collections,
                                                           const std::filesystem::path& base) {
  TENON_RETURN_IF_ERROR(retrieval::CheckConfig(config));
  TENON_ASSIGN_OR_RETURN(const uint32_t top_k, retrieval::TopK(config.top_k()));
  if (!config.collection().empty()) {
    const absl::Status known = collections->Check(config.collection(), config.method());
    if (!known.ok()) return InvalidArgument(known.message());
    return std::make_shared<retrieval::FromCollection>(config, top_k, std::move(collections));
  }
  if (!config.grpc().empty()) {
    TENON_ASSIGN_OR_RETURN(
        rpc::Channel channel,
        rpc::Channel::Make({config.grpc(), base, config.has_tls() ? &config.tls() : nullptr}));
    return std::make_shared<retrieval::FromService>(config, top_k, std::move(channel));
  }
  TENON_ASSIGN_OR_RETURN(auto documents, retrieval::ParseDocuments(
                                             {config.documents().begin(), config.documents().end()},
                                             retrieval::kDefaultChunkSize));
  return std::make_shared<retrieval::FromDocuments>(config, top_k, std::move(documents));
}

}  // namespace tenon
