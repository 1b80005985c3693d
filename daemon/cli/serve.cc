#include <sys/resource.h>

#include <latch>

#include "daemon/cli/commands.h"
#include "daemon/cli/console.h"
#include "daemon/cli/open_config.h"
#include "daemon/cli/signals.h"
#include "daemon/server/server.h"

namespace tenon::cli {
namespace {

// Each run in flight holds a socket or two, and the usual soft limit is 1024.
void RaiseDescriptorLimit() {
  rlimit limit = {};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::string ConfiguredAddress(const config::Loaded& loaded) {
  constexpr std::string_view kUnix = "unix:";
  const std::string& listen = loaded.config.listen();
  if (!listen.starts_with(kUnix) || listen == kUnix) return listen;
  return std::string(kUnix) +
         (loaded.base / listen.substr(kUnix.size())).lexically_normal().string();
}

}  // namespace

Exit Serve(const ServeArguments& arguments) {
  RaiseDescriptorLimit();
  const std::optional<OpenedConfig> opened = OpenConfig(arguments.config, Workers::kAsConfigured);
  if (!opened) return Exit::kUsage;

  std::latch stopped(1);
  const OnStopSignal signals([&stopped] { stopped.count_down(); });
  const absl::StatusOr<std::unique_ptr<Server>> server =
      Server::Start(*opened->engine, arguments.listen.empty() ? ConfiguredAddress(opened->loaded)
                                                              : arguments.listen);
  if (!server.ok()) return Fail(Exit::kUsage, server.status());
  Say("tenon: listening on " + (*server)->address());
  stopped.wait();
  return Exit::kOk;
}

}  // namespace tenon::cli
