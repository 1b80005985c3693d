#include "daemon/server/status.h"

#include <google/protobuf/any.pb.h>
#include <google/protobuf/unknown_field_set.h>

#include "runtime/base/text.h"

namespace tenon {
namespace {

// A message is percent-encoded, which may triple it, and the details are in base 64.
constexpr size_t kMessageBytes = 600;
constexpr size_t kErrorBytes = 3200;

grpc::StatusCode CodeOf(const v1::RunError& error) {
  const auto retryable = [&error](grpc::StatusCode code) {
    return error.tools_ran() ? grpc::ABORTED : code;
  };
  switch (error.kind()) {
    case v1::ERROR_KIND_INVALID_REQUEST:
      return grpc::INVALID_ARGUMENT;
    case v1::ERROR_KIND_NOT_FOUND:
      return grpc::NOT_FOUND;
    case v1::ERROR_KIND_PROVIDER:
      return error.provider().retryable() ? retryable(grpc::UNAVAILABLE)
                                          : grpc::FAILED_PRECONDITION;
    case v1::ERROR_KIND_UNAVAILABLE:
      return retryable(grpc::UNAVAILABLE);
    case v1::ERROR_KIND_OVERLOADED:
      return retryable(grpc::RESOURCE_EXHAUSTED);
    case v1::ERROR_KIND_DEADLINE:
      return grpc::DEADLINE_EXCEEDED;
    case v1::ERROR_KIND_CANCELLED:
      return grpc::CANCELLED;
    case v1::ERROR_KIND_FORBIDDEN:
      return grpc::PERMISSION_DENIED;
    case v1::ERROR_KIND_INTERNAL:
      return grpc::INTERNAL;
    default:
      return grpc::FAILED_PRECONDITION;
  }
}

void Clip(std::string* text) { text->resize(Head(*text, kMessageBytes).size()); }

v1::RunError Shorten(v1::RunError error) {
  Clip(error.mutable_message());
  if (error.has_refusal()) {
    Clip(error.mutable_refusal()->mutable_text());
    Clip(error.mutable_refusal()->mutable_reason());
  }
  // Part of a transcript would pass for the whole.
  if (error.ByteSizeLong() > kErrorBytes) error.clear_transcript();
  while (error.ByteSizeLong() > kErrorBytes && !error.structured_output().violations().empty()) {
    error.mutable_structured_output()->mutable_violations()->RemoveLast();
  }
  if (error.ByteSizeLong() > kErrorBytes) error.clear_detail();
  return error;
}

std::string Serialize(const google::protobuf::UnknownFieldSet& fields) {
  std::string bytes;
  fields.SerializeToString(&bytes);
  return bytes;
}

// Debian has no library of google.rpc's messages, so these two are written field by field.
std::string RichStatus(grpc::StatusCode code, const v1::RunError& error) {
  google::protobuf::UnknownFieldSet status;
  status.AddVarint(1, code);
  status.AddLengthDelimited(2, error.message());
  google::protobuf::Any detail;
  detail.PackFrom(error);
  status.AddLengthDelimited(3, detail.SerializeAsString());
  if (error.has_retry_after() && (code == grpc::RESOURCE_EXHAUSTED || code == grpc::UNAVAILABLE)) {
    google::protobuf::UnknownFieldSet retry_info;
    retry_info.AddLengthDelimited(1, error.retry_after().SerializeAsString());
    detail.set_type_url("type.googleapis.com/google.rpc.RetryInfo");
    detail.set_value(Serialize(retry_info));
    status.AddLengthDelimited(3, detail.SerializeAsString());
  }
  return Serialize(status);
}

}  // namespace

grpc::Status ToGrpc(const v1::RunError& error) {
  const v1::RunError brief = Shorten(error);
  const grpc::StatusCode code = CodeOf(error);
  return {code, brief.message(), RichStatus(code, brief)};
}

grpc::Status ToGrpc(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  return {static_cast<grpc::StatusCode>(status.code()),
          ToUtf8(Head(Std(status.message()), 3 * kMessageBytes))};
}

}  // namespace tenon
