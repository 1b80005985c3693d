#include "daemon/cli/call.h"
#include "daemon/cli/remote.h"
#include "daemon/cli/signals.h"
#include "daemon/engine/errors.h"
#include "tenon/v1/agent_service.grpc.pb.h"

namespace tenon::cli {
namespace {

// For a call that ended before the run's last event arrived.
absl::Status InRunTerms(const absl::Status& status) {
  if (absl::IsCancelled(status)) return absl::CancelledError("the run was cancelled");
  if (absl::IsUnauthenticated(status)) return absl::PermissionDeniedError(status.message());
  if (!absl::IsDeadlineExceeded(status)) return status;
  return absl::DeadlineExceededError("the run passed its deadline");
}

}  // namespace

void RunRemotely(const Remote& remote, const v1::RunRequest& request, Instant deadline,
                 RunPrinter& printer) {
  v1::AgentService::Stub stub(remote.channel());
  grpc::ClientContext context;
  remote.Prepare(context, deadline);
  const OnStopSignal signals([&context] { context.TryCancel(); });
  const auto stream = stub.StreamRun(&context, request);
  std::string run_id;
  uint64_t sequence = 0;
  for (v1::RunEvent event; stream->Read(&event); event = {}) {
    run_id = event.run_id();
    sequence = event.sequence();
    if (!printer.Show(std::move(event))) context.TryCancel();
  }
  const grpc::Status status = stream->Finish();
  if (printer.ended()) return;
  printer.Show(ErrorEvent(InRunTerms(remote.Explain(status)), run_id, sequence + 1));
}

}  // namespace tenon::cli
