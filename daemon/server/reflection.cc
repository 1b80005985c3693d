#include "daemon/server/reflection.h"

#include <google/protobuf/descriptor.pb.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <set>

#include "daemon/server/front_desk.h"
#include "daemon/server/parse_request.h"
#include "daemon/server/service_list.h"
#include "grpc/health/v1/health.pb.h"
#include "grpc/reflection/v1/reflection.pb.h"
#include "grpc/reflection/v1alpha/reflection.pb.h"

namespace tenon {
namespace {

namespace pb = google::protobuf;
// Both versions have the same messages.
using Request = grpc::reflection::v1::ServerReflectionRequest;
using Response = grpc::reflection::v1::ServerReflectionResponse;

void AddWithImports(const pb::FileDescriptor& file, std::set<const pb::FileDescriptor*>& sent,
                    Response& response) {
  if (!sent.insert(&file).second) return;
  pb::FileDescriptorProto proto;
  file.CopyTo(&proto);
  response.mutable_file_descriptor_response()->add_file_descriptor_proto(proto.SerializeAsString());
  for (int i = 0; i < file.dependency_count(); ++i) {
    AddWithImports(*file.dependency(i), sent, response);
  }
}

void ListServices(Response& response) {
  grpc::reflection::v1::ListServiceResponse& list = *response.mutable_list_services_response();
  for (const ServiceKind& kind : kServices) list.add_service()->set_name(kind.name);
  for (const pb::Descriptor* message :
       {grpc::health::v1::HealthCheckRequest::descriptor(),
        grpc::reflection::v1alpha::ErrorResponse::descriptor(), Request::descriptor()}) {
    list.add_service()->set_name(message->file()->service(0)->full_name());
  }
}

Response Answer(const Request& request) {
  const pb::DescriptorPool& pool = *pb::DescriptorPool::generated_pool();
  Response response;
  response.set_valid_host(request.host());
  *response.mutable_original_request() = request;
  const pb::FileDescriptor* file =
      request.has_file_by_filename()
          ? pool.FindFileByName(request.file_by_filename())
          : pool.FindFileContainingSymbol(request.file_containing_symbol());
  if (file != nullptr) {
    std::set<const pb::FileDescriptor*> sent;
    AddWithImports(*file, sent, response);
  } else if (request.has_list_services()) {
    ListServices(response);
  } else if (const auto* type =
                 pool.FindMessageTypeByName(request.all_extension_numbers_of_type())) {
    // The API has no extensions.
    response.mutable_all_extension_numbers_response()->set_base_type_name(type->full_name());
  } else {
    response.mutable_error_response()->set_error_code(grpc::StatusCode::NOT_FOUND);
    response.mutable_error_response()->set_error_message("not found");
  }
  return response;
}

class Inquiry : public grpc::ServerGenericBidiReactor {
 public:
  explicit Inquiry(const absl::Status& refusal) {
    refusal.ok() ? StartRead(&buffer_) : Finish(ToGrpc(refusal));
  }

  void OnReadDone(bool ok) override {
    if (!ok) return Finish(grpc::Status::OK);
    Request request;
    grpc::Status status = ParseRequest(buffer_, request);
    bool owned = false;
    if (status.ok()) {
      status = grpc::SerializationTraits<Response>::Serialize(Answer(request), &buffer_, &owned);
    }
    status.ok() ? StartWrite(&buffer_) : Finish(status);
  }

  void OnWriteDone(bool ok) override {
    buffer_.Clear();
    ok ? StartRead(&buffer_) : Finish(grpc::Status::CANCELLED);
  }

  void OnDone() override { delete this; }

 private:
  grpc::ByteBuffer buffer_;
};

class Reflection : public grpc::CallbackGenericService {
 public:
  explicit Reflection(const FrontDesk& desk) : desk_(desk) {}

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    absl::Status refusal = desk_.Identify(*context).status();
    if (context->method() != "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo" &&
        context->method() != "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo") {
      refusal.Update(absl::UnimplementedError("this daemon has no such method"));
    }
    return new Inquiry(refusal);
  }

 private:
  const FrontDesk& desk_;
};

}  // namespace

std::unique_ptr<grpc::CallbackGenericService> MakeReflection(const FrontDesk& desk) {
  return std::make_unique<Reflection>(desk);
}

}  // namespace tenon
