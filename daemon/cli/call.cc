#include "daemon/cli/call.h"

#include <optional>

#include "daemon/cli/console.h"
#include "daemon/cli/open_config.h"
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
  if (!arguments.connect.empty()) {
    RunRemotely(arguments.connect, request, deadline, printer);
  } else if (const std::optional<OpenedConfig> opened =
                 OpenConfig(arguments.config, Workers::kOne)) {
    RunLocally(*opened->engine, std::move(request), deadline, printer);
  } else {
    return Exit::kUsage;
  }
  return printer.exit();
}

}  // namespace tenon::cli
