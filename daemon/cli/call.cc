#include "daemon/cli/call.h"

#include <optional>

#include "daemon/cli/console.h"
#include "daemon/cli/open_config.h"
#include "daemon/cli/remote.h"
#include "daemon/config/scalar.h"

namespace tenon::cli {

Exit Call(const CallArguments& arguments, v1::RunRequest request) {
  Instant deadline = kNever;
  if (!arguments.timeout.empty()) {
    const absl::StatusOr<Duration> timeout = config::ParseDuration(arguments.timeout);
    if (!timeout.ok()) return Fail(Exit::kUsage, Within("--timeout", timeout.status()));
    deadline = std::chrono::steady_clock::now() + *timeout;
  }
  RunPrinter printer(arguments.events);
  if (arguments.config.empty()) {
    const absl::StatusOr<Remote> remote = Remote::Open(arguments.connect);
    if (!remote.ok()) return Fail(Exit::kUsage, remote.status());
    RunRemotely(*remote, request, deadline, printer);
  } else if (const std::optional<OpenedConfig> opened = OpenConfig(arguments.config)) {
    RunLocally(*opened->engine, std::move(request), deadline, printer);
  } else {
    return Exit::kUsage;
  }
  return printer.exit();
}

}  // namespace tenon::cli
