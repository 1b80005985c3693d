#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <future>

#include "daemon/cli/console.h"
#include "daemon/cli/remote.h"
#include "daemon/config/scalar.h"
#include "daemon/server/server.h"
#include "grpc/health/v1/health.pb.h"
#include "runtime/base/status.h"

namespace tenon::cli {

Exit Health(const HealthArguments& arguments) {
  using Request = grpc::health::v1::HealthCheckRequest;
  using Response = grpc::health::v1::HealthCheckResponse;
  const absl::StatusOr<Duration> timeout = config::ParseDuration(arguments.timeout);
  if (!timeout.ok()) return Fail(Exit::kUsage, Within("--timeout", timeout.status()));
  const absl::StatusOr<Remote> remote = Remote::Open(arguments.connect);
  if (!remote.ok()) return Fail(Exit::kUsage, remote.status());

  grpc::ClientContext context;
  remote->Prepare(context, std::chrono::steady_clock::now() + *timeout);
  Request request;
  if (arguments.live) request.set_service(kLiveness);
  Response response;
  const auto ended = std::make_shared<std::promise<grpc::Status>>();
  grpc::TemplatedGenericStub<Request, Response>(remote->channel())
      .UnaryCall(&context, "/grpc.health.v1.Health/Check", {}, &request, &response,
                 [ended](const grpc::Status& status) { ended->set_value(status); });
  const grpc::Status status = ended->get_future().get();
  if (!status.ok()) return Fail(Exit::kFailed, remote->Explain(status));

  const bool good = response.status() == Response::SERVING;
  const std::string verdict = absl::StrCat(good ? "" : "not ", arguments.live ? "live" : "ready");
  return Print(verdict + "\n") && good ? Exit::kOk : Exit::kFailed;
}

}  // namespace tenon::cli
