#pragma once

#include <grpcpp/support/status.h>

#include "absl/status/status.h"
#include "tenon/v1/error.pb.h"

namespace tenon {

// The status that ends a failed run. Its details are a `google.rpc.Status` with the error,
// shortened so that the trailers stay within gRPC's default limit of 8 KB.
grpc::Status ToGrpc(const v1::RunError& error);

grpc::Status ToGrpc(const absl::Status& status);

}  // namespace tenon
