#include "daemon/cli/open_config.h"

#include <vector>

#include "daemon/cli/console.h"
#include "daemon/server/address.h"
#include "runtime/base/text.h"

namespace tenon::cli {

std::optional<OpenedConfig> OpenConfig(const std::string& file, Workers workers) {
  config::Report report;
  if (std::optional<config::Loaded> loaded = config::Load(file, report)) {
    if (workers == Workers::kOne) loaded->config.set_workers(1);
    if (const std::string& listen = loaded->config.listen(); !listen.empty()) {
      const absl::Status parsed = ListenAddress::Parse(listen).status();
      if (!parsed.ok()) report.AddAt({"listen"}, Std(parsed.message()));
    }
    std::vector<ConfigProblem> problems;
    std::unique_ptr<Engine> engine = Engine::Create(loaded->config, loaded->base, problems);
    for (const ConfigProblem& problem : problems) report.AddAt(problem.path, problem.message);
    if (engine && report.ok()) return OpenedConfig{*std::move(loaded), std::move(engine)};
  }
  SayFaults(report);
  return std::nullopt;
}

void SayFaults(const config::Report& report) {
  for (const std::string& line : report.Lines()) Say(line);
}

}  // namespace tenon::cli
