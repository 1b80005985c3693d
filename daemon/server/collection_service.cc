#include <mutex>
#include <optional>

#include "daemon/catalog/catalog.h"
#include "daemon/server/front_desk.h"
#include "daemon/server/records.h"
#include "daemon/server/screened_service.h"
#include "daemon/server/services.h"
#include "tenon/v1/collection_service.grpc.pb.h"

namespace tenon {
namespace {

using Context = FrontDesk::Context;
using Unary = grpc::ServerUnaryReactor;

// Sends the latest progress whenever the stream is free, and then the status. It frees itself.
class ProgressStream : public grpc::ServerWriteReactor<v1::PutDocumentsResponse> {
 public:
  void Report(const v1::IndexProgress& progress) {
    std::unique_lock lock(mutex_);
    unsent_ = progress;
    if (!writing_) Next(lock);
  }

  // The last call from outside.
  void End(const absl::Status& status) {
    std::unique_lock lock(mutex_);
    status_ = ToGrpc(status);
    if (!writing_) Next(lock);
  }

  void OnWriteDone(bool ok) override {
    std::unique_lock lock(mutex_);
    broken_ = !ok;
    Next(lock);
  }

  void OnDone() override { delete this; }

 private:
  void Next(std::unique_lock<std::mutex>& lock) {
    writing_ = unsent_ && !broken_;
    if (writing_) {
      *message_.mutable_progress() = *std::exchange(unsent_, std::nullopt);
      lock.unlock();
      StartWrite(&message_);
    } else if (status_) {
      lock.unlock();
      Finish(*status_);
    }
  }

  std::mutex mutex_;
  std::optional<v1::IndexProgress> unsent_;
  std::optional<grpc::Status> status_;
  v1::PutDocumentsResponse message_;
  bool writing_ = false;
  bool broken_ = false;
};

// Keeps a version of the config's collections alive for as long as a call uses it.
struct Using : Operation {
  std::shared_ptr<Collections> collections;
  Pending call;
};

class CollectionService final : public ScreenedService<CollectionService, v1::CollectionService> {
 public:
  explicit CollectionService(const FrontDesk& desk) : desk_(desk) {
    Route("PutDocuments", &CollectionService::PutDocuments);
    Route("DeleteDocuments", &CollectionService::DeleteDocuments);
    Route("ListDocuments", &CollectionService::ListDocuments);
    Route("Search", &CollectionService::Search);
  }

  grpc::ServerWriteReactor<v1::PutDocumentsResponse>* PutDocuments(
      Context* context, const v1::PutDocumentsRequest* request) {
    auto* stream = new ProgressStream;
    const auto put = [=](Collections& collections, const CollectionScope& scope, Errand errand) {
      const auto report = [stream](const v1::IndexProgress& progress) {
        stream->Report(progress);
        return absl::OkStatus();
      };
      return collections.Put(
          errand.loop, scope, {request->documents().begin(), request->documents().end()},
          [stream](const v1::IndexProgress& progress) { stream->Report(progress); },
          errand.Reply<v1::IndexProgress>(report));
    };
    desk_.Dispatch(*context, request->tenant(), In(request->collection(), put),
                   [stream](const absl::Status& status) { stream->End(status); });
    return stream;
  }

  Unary* DeleteDocuments(Context* context, const v1::DeleteDocumentsRequest* request,
                         v1::DeleteDocumentsResponse* response) {
    const auto remove = [=](Collections& collections, const CollectionScope& scope, Errand errand) {
      return collections.Delete(errand.loop, scope, {request->ids().begin(), request->ids().end()},
                                errand.Reply<int64_t>([=](int64_t count) {
                                  response->set_deleted(count);
                                  return absl::OkStatus();
                                }));
    };
    return desk_.Later(context, request->tenant(), In(request->collection(), remove));
  }

  Unary* ListDocuments(Context* context, const v1::ListDocumentsRequest* request,
                       v1::ListDocumentsResponse* response) {
    const auto list = [=](Collections& collections, const CollectionScope& scope, Errand errand) {
      return collections.List(errand.loop, scope, FromProto(request->paging()),
                              errand.Reply<store::Page<v1::DocumentInfo>>([=](auto& page) {
                                response->mutable_documents()->Add(page.items.begin(),
                                                                   page.items.end());
                                response->set_next_page_token(page.next_token);
                                return absl::OkStatus();
                              }));
    };
    return desk_.Later(context, request->tenant(), In(request->collection(), list));
  }

  Unary* Search(Context* context, const v1::SearchRequest* request, v1::SearchResponse* response) {
    const auto search = [=](Collections& collections, const CollectionScope& scope, Errand errand) {
      SearchQuery query{request->query(), request->top_k(),
                        MetadataFilter(request->where().begin(), request->where().end()),
                        request->method()};
      return collections.Search(errand.loop, scope, std::move(query),
                                errand.Reply<Passages>([=](Passages& found) {
                                  response->mutable_passages()->Add(found.begin(), found.end());
                                  return absl::OkStatus();
                                }));
    };
    return desk_.Later(context, request->tenant(), In(request->collection(), search));
  }

 private:
  template <typename Work>
  absl::AnyInvocable<Pending(Errand)> In(std::string collection, Work work) const {
    return [this, collection = std::move(collection), work](Errand errand) -> Pending {
      // Direct access would get round the filters that an agent binds to its context.
      if (!errand.caller.agents.empty()) {
        errand.finish(
            absl::PermissionDeniedError("a token tied to agents may not use collections"));
        return nullptr;
      }
      auto use = std::make_unique<Using>();
      use->collections = desk_.engine().catalog()->collections();
      const CollectionScope scope{collection, errand.tenant};
      use->call = work(*use->collections, scope, std::move(errand));
      return use;
    };
  }

  const FrontDesk& desk_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeCollectionService(const FrontDesk& desk) {
  return std::make_unique<CollectionService>(desk);
}

}  // namespace tenon
