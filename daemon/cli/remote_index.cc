#include "daemon/cli/index.h"
#include "daemon/cli/remote.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "tenon/v1/collection_service.grpc.pb.h"

namespace tenon::cli {
namespace {

class RemoteIndex : public IndexTarget {
 public:
  RemoteIndex(Remote remote, const IndexArguments& arguments)
      : remote_(std::move(remote)), arguments_(arguments), stub_(remote_.channel()) {}

  std::filesystem::path base() const override {
    std::error_code ignored;
    return std::filesystem::current_path(ignored);
  }

  absl::StatusOr<v1::IndexProgress> Put(std::vector<v1::Document> documents,
                                        Progress progress) override {
    grpc::ClientContext call;
    auto request = Begin<v1::PutDocumentsRequest>(call);
    for (v1::Document& document : documents) *request.add_documents() = std::move(document);
    const auto stream = stub_.PutDocuments(&call, request);
    v1::PutDocumentsResponse latest;
    while (stream->Read(&latest)) progress(latest.progress());
    TENON_RETURN_IF_ERROR(remote_.Explain(stream->Finish()));
    return latest.progress();
  }

  absl::StatusOr<int64_t> Delete(const std::vector<std::string>& ids) override {
    grpc::ClientContext call;
    auto request = Begin<v1::DeleteDocumentsRequest>(call);
    for (const std::string& id : ids) request.add_ids(ToUtf8(id));
    v1::DeleteDocumentsResponse response;
    TENON_RETURN_IF_ERROR(remote_.Explain(stub_.DeleteDocuments(&call, request, &response)));
    return response.deleted();
  }

 private:
  template <typename Request>
  Request Begin(grpc::ClientContext& call) const {
    remote_.Prepare(call);
    Request request;
    request.set_tenant(ToUtf8(arguments_.tenant));
    request.set_collection(ToUtf8(arguments_.collection));
    return request;
  }

  const Remote remote_;
  const IndexArguments arguments_;
  v1::CollectionService::Stub stub_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<IndexTarget>> OpenRemoteIndex(const IndexArguments& arguments) {
  TENON_ASSIGN_OR_RETURN(Remote remote, Remote::Open(arguments.connect));
  return std::make_unique<RemoteIndex>(std::move(remote), arguments);
}

}  // namespace tenon::cli
