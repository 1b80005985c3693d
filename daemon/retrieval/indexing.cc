#include "daemon/retrieval/indexing.h"

#include <map>

#include "absl/hash/hash.h"
#include "daemon/retrieval/words.h"
#include "runtime/base/status.h"

namespace tenon::retrieval {
namespace {

using Batch = std::vector<Incoming>;

// A batch ends with the document that reaches this many chunks, so that runs' writes get a turn.
constexpr size_t kBatchChunks = 256;

std::string FingerprintOf(const ParsedDocument& document, const std::string& model) {
  std::string all;
  const auto add = [&](const std::string& part) { absl::StrAppend(&all, part.size(), ":", part); };
  add(model);
  add(document.info.title());
  const auto& metadata = document.info.metadata();
  absl::StrAppend(&all, metadata.size(), ";");
  for (const auto& [key, value] : MetadataFilter(metadata.begin(), metadata.end())) {
    add(key);
    add(value);
  }
  for (const Chunk& chunk : document.chunks) {
    add(chunk.heading);
    add(chunk.text);
  }
  return Digest(all);
}

// Reads all documents; then, a batch at a time, skips the unchanged, embeds the rest and stores
// them.
class Indexing final : public Operation {
 public:
  Indexing(Loop& loop, Destination to, std::vector<v1::Document> documents,
           Callback<const v1::IndexProgress&> progress, store::Done<v1::IndexProgress> done)
      : loop_(loop),
        to_(std::move(to)),
        model_(to_.embedder ? to_.embedder->identity() : ""),
        on_progress_(std::move(progress)),
        done_(std::move(done)) {
    auto parse = [documents = std::move(documents), size = to_.chunk_size,
                  model = model_]() -> absl::StatusOr<Batch> {
      TENON_ASSIGN_OR_RETURN(auto parsed, ParseDocuments(documents, size));
      Batch all;
      for (ParsedDocument& document : parsed) {
        document.body = std::string();
        std::string fingerprint = FingerprintOf(document, model);
        all.push_back({std::move(document), std::move(fingerprint)});
      }
      return all;
    };
    step_ = loop_.Offload(std::move(parse), Then(&Indexing::OnParsed));
  }

 private:
  // A callback that goes on with `next`, or ends the work with an error.
  template <typename T>
  store::Done<T> Then(void (Indexing::*next)(T)) {
    return [this, next](absl::StatusOr<T> result) {
      if (!result.ok()) return std::exchange(done_, nullptr)(result.status());
      (this->*next)(*std::move(result));
    };
  }

  // `on_progress_` may destroy this, so the next step is scheduled first.
  void Report(void (Indexing::*next)()) {
    step_ = loop_.Soon([this, next] { (this->*next)(); });
    if (on_progress_) on_progress_(progress_);
  }

  void OnParsed(Batch all) {
    all_ = std::move(all);
    progress_.set_documents(all_.size());
    for (const Incoming& incoming : all_) {
      progress_.set_chunks(progress_.chunks() + incoming.document.chunks.size());
    }
    Report(&Indexing::NextBatch);
  }

  void NextBatch() {
    if (taken_ == all_.size()) return std::exchange(done_, nullptr)(progress_);
    batch_ = std::make_shared<Batch>();
    for (size_t chunks = 0; taken_ < all_.size() && chunks < kBatchChunks; ++taken_) {
      chunks += std::max<size_t>(1, all_[taken_].document.chunks.size());
      chunks_taken_ += all_[taken_].document.chunks.size();
      batch_->push_back(std::move(all_[taken_]));
    }
    step_ = to_.database.Read(
        loop_,
        [scope = to_.scope, batch = batch_](sql::Connection& db) {
          return absl::StatusOr<std::vector<bool>>(Catalog::Unchanged(db, scope, *batch));
        },
        Then(&Indexing::OnCompared));
  }

  void OnCompared(std::vector<bool> unchanged) {
    auto changed = std::make_shared<Batch>();
    texts_.clear();
    vectors_.clear();
    for (size_t i = 0; i < unchanged.size(); ++i) {
      if (unchanged[i]) {
        progress_.set_documents_unchanged(progress_.documents_unchanged() + 1);
        continue;
      }
      const ParsedDocument& document = changed->emplace_back(std::move((*batch_)[i])).document;
      if (to_.embedder == nullptr) continue;
      for (const Chunk& chunk : document.chunks) texts_.push_back(SearchText(document.info, chunk));
    }
    batch_ = std::move(changed);
    if (batch_->empty()) return OnStored(true);
    Embed();
  }

  void Embed() {
    const auto rest = std::span(texts_).subspan(vectors_.size());
    if (rest.empty()) return Save();
    step_ = to_.embedder->Embed(loop_, Embedder::Purpose::kDocument,
                                rest.first(std::min(rest.size(), to_.embedder->batch_size())),
                                Then(&Indexing::OnEmbedded));
  }

  void OnEmbedded(std::vector<Vector> vectors) {
    if (!vectors_.empty() && vectors_.front().size() != vectors.front().size()) {
      return std::exchange(
          done_, nullptr)(absl::InternalError("the embeddings endpoint gave vectors of two sizes"));
    }
    progress_.set_chunks_done(progress_.chunks_done() + vectors.size());
    std::ranges::move(vectors, std::back_inserter(vectors_));
    Report(&Indexing::Embed);
  }

  void Save() {
    auto vector = std::make_move_iterator(vectors_.begin());
    for (Incoming& incoming : *batch_) {
      if (to_.embedder == nullptr) break;
      incoming.vectors.assign(vector, vector + std::ssize(incoming.document.chunks));
      vector += std::ssize(incoming.vectors);
    }
    step_ = to_.database.Write(
        loop_, WriteOrder(to_.scope),
        [catalog = to_.catalog, scope = to_.scope, model = model_,
         batch = std::move(batch_)](sql::Connection& db) {
          catalog->Put(db, scope, model, *batch);
          return absl::StatusOr<bool>(true);
        },
        Then(&Indexing::OnStored));
  }

  void OnStored(bool /*stored*/) {
    progress_.set_documents_done(taken_);
    progress_.set_chunks_done(chunks_taken_);
    Report(&Indexing::NextBatch);
  }

  Loop& loop_;
  const Destination to_;
  const std::string model_;
  Callback<const v1::IndexProgress&> on_progress_;
  store::Done<v1::IndexProgress> done_;
  v1::IndexProgress progress_;

  Batch all_;
  // Documents of `all_`, and their chunks, that have gone into batches.
  size_t taken_ = 0;
  size_t chunks_taken_ = 0;
  std::shared_ptr<Batch> batch_;
  // The batch's chunks that need embedding, and the vectors of the first of them.
  std::vector<std::string> texts_;
  std::vector<Vector> vectors_;
  Pending step_;
};

}  // namespace

size_t WriteOrder(const CollectionScope& scope) {
  return absl::HashOf(scope.collection, scope.tenant);
}

Pending Index(Loop& loop, Destination destination, std::vector<v1::Document> documents,
              Callback<const v1::IndexProgress&> progress, store::Done<v1::IndexProgress> done) {
  return std::make_unique<Indexing>(loop, std::move(destination), std::move(documents),
                                    std::move(progress), std::move(done));
}

}  // namespace tenon::retrieval
