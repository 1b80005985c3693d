#include "daemon/server/parse_request.h"

#include <grpcpp/impl/codegen/proto_utils.h>

#include "daemon/server/status.h"
#include "runtime/base/status.h"
#include "runtime/protobuf/footprint.h"

namespace tenon {
namespace {

absl::Status Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& request) {
  if (bytes.Length() > kSurelySmallBytes) {
    grpc::ProtoBufferReader reader(&bytes);
    TENON_RETURN_IF_ERROR(CheckFootprint(reader, *request.GetDescriptor()));
  }
  if (grpc::SerializationTraits<google::protobuf::Message>::Deserialize(&bytes, &request).ok()) {
    return absl::OkStatus();
  }
  return InvalidArgument("it is not a serialized ", request.GetDescriptor()->name(),
                         ", or has a string that is not UTF-8");
}

}  // namespace

grpc::Status ParseRequest(grpc::ByteBuffer& bytes, google::protobuf::Message& request) {
  const absl::Status status = Parse(bytes, request);
  bytes.Clear();
  return status.ok() ? grpc::Status::OK : ToGrpc(Within("the request", status));
}

}  // namespace tenon
