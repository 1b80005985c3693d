#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "absl/strings/str_cat.h"
#include "daemon/cli/call.h"
#include "daemon/cli/signals.h"
#include "runtime/base/text.h"
#include "tenon/v1/agent_service.grpc.pb.h"

namespace tenon::cli {
namespace {

std::shared_ptr<grpc::Channel> Connect(const std::string& address) {
  grpc::ChannelArguments settings;
  settings.SetMaxReceiveMessageSize(-1);
  // The connection is not encrypted, so it must not pass through a proxy.
  settings.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), settings);
}

// For a call that ended before the run's last event arrived.
v1::RunError ErrorOf(const grpc::Status& status, const std::string& address) {
  v1::RunError error;
  const auto set = [&](v1::ErrorKind kind, const std::string& message) {
    error.set_kind(kind);
    error.set_message(ToUtf8(message));
    return error;
  };
  switch (status.error_code()) {
    case grpc::StatusCode::CANCELLED:
      return set(v1::ERROR_KIND_CANCELLED, "the run was cancelled");
    case grpc::StatusCode::DEADLINE_EXCEEDED:
      return set(v1::ERROR_KIND_DEADLINE, "the run passed its deadline");
    case grpc::StatusCode::INVALID_ARGUMENT:
      return set(v1::ERROR_KIND_INVALID_REQUEST, status.error_message());
    case grpc::StatusCode::RESOURCE_EXHAUSTED:
      return set(v1::ERROR_KIND_OVERLOADED, status.error_message());
    case grpc::StatusCode::UNAVAILABLE:
      return set(v1::ERROR_KIND_UNAVAILABLE, absl::StrCat("cannot reach a daemon at ", address,
                                                          "; is `tenon serve` listening there? (",
                                                          status.error_message(), ")"));
    default:
      return set(v1::ERROR_KIND_INTERNAL,
                 absl::StrCat(address, " ended the call with gRPC status ", status.error_code(),
                              " ", status.error_message()));
  }
}

}  // namespace

void RunRemotely(const std::string& address, const v1::RunRequest& request, Instant deadline,
                 RunPrinter& printer) {
  v1::AgentService::Stub stub(Connect(address));
  grpc::ClientContext context;
  if (deadline != kNever) {
    context.set_deadline(std::chrono::system_clock::now() +
                         (deadline - std::chrono::steady_clock::now()));
  }
  const OnStopSignal signals([&context] { context.TryCancel(); });
  const auto stream = stub.StreamRun(&context, request);
  v1::RunEvent closing;
  for (v1::RunEvent event; stream->Read(&event); event = {}) {
    closing.set_run_id(event.run_id());
    closing.set_sequence(event.sequence());
    if (!printer.Show(std::move(event))) context.TryCancel();
  }
  const grpc::Status status = stream->Finish();
  if (printer.ended()) return;
  closing.set_sequence(closing.sequence() + 1);
  *closing.mutable_error() = ErrorOf(status, address);
  printer.Show(std::move(closing));
}

}  // namespace tenon::cli
