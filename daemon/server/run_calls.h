#pragma once

// The gRPC side of a run, for each shape of call. Each reactor frees itself.

#include <grpcpp/support/server_callback.h>

#include "daemon/server/front_desk.h"
#include "tenon/v1/agent_service.pb.h"

namespace tenon {

// Starts the run, or the watch, whose events the call delivers.
using Launch =
    absl::AnyInvocable<std::shared_ptr<RunHandle>(RunOptions, std::shared_ptr<RunObserver>)>;

grpc::ServerUnaryReactor* UnaryRun(absl::StatusOr<RunOptions> options, Launch launch,
                                   v1::RunResponse* response);

grpc::ServerWriteReactor<v1::RunEvent>* StreamedRun(absl::StatusOr<RunOptions> options,
                                                    Launch launch);

grpc::ServerBidiReactor<v1::ConverseRequest, v1::RunEvent>* ConversingRun(
    absl::StatusOr<RunOptions> options, Engine& engine);

}  // namespace tenon
