#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/status.h>

namespace tenon {

// Parses a caller's message, unless it would take too much memory, and empties `bytes`. An error
// is for the caller.
grpc::Status ParseRequest(grpc::ByteBuffer& bytes, google::protobuf::Message& request);

}  // namespace tenon
