#include "daemon/cli/open_config.h"

#include <vector>

#include "daemon/cli/console.h"

namespace tenon::cli {

std::optional<OpenedConfig> OpenConfig(const std::string& file, Workers workers) {
  config::Report report;
  if (std::optional<config::Loaded> loaded = config::Load(file, report)) {
    if (workers == Workers::kOne) loaded->config.set_workers(1);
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
