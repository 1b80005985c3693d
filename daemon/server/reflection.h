#pragma once

#include <memory>

namespace grpc {
class CallbackGenericService;
}

namespace tenon {

class FrontDesk;

// Server reflection, v1 and v1alpha, for callers that `desk` lets in: gRPC's own cannot refuse a
// call. It also answers every method that no service has. `desk` must outlive it.
std::unique_ptr<grpc::CallbackGenericService> MakeReflection(const FrontDesk& desk);

}  // namespace tenon
