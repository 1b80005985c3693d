#include "daemon/cli/open_config.h"

#include "daemon/cli/console.h"

namespace tenon::cli {
namespace {

// `daemon` is null for a command that serves no one.
std::optional<OpenedConfig> Open(const std::string& file, const AddressFlags* daemon) {
  config::Report report;
  if (std::optional<config::Loaded> loaded = config::Load(file, report)) {
    OpenedConfig opened{*std::move(loaded)};
    auto& [config, base] = opened.loaded;
    std::vector<ConfigProblem> problems;
    if (daemon != nullptr) {
      opened.server = ServerSettings::Read(config, base, *daemon, ProblemSink(problems));
    } else {
      config.set_workers(1);
    }
    opened.engine = Engine::Create(config, base, problems);
    AddFaults(problems, report);
    if (opened.engine && report.ok()) return opened;
  }
  SayFaults(report);
  return std::nullopt;
}

}  // namespace

std::optional<OpenedConfig> OpenConfig(const std::string& file) { return Open(file, nullptr); }

std::optional<OpenedConfig> OpenDaemonConfig(const std::string& file, const AddressFlags& flags) {
  return Open(file, &flags);
}

void AddFaults(const std::vector<ConfigProblem>& problems, config::Report& report) {
  for (const ConfigProblem& problem : problems) report.AddAt(problem.path, problem.message);
}

void SayFaults(const config::Report& report) {
  for (const std::string& line : report.Lines()) Say(line);
}

}  // namespace tenon::cli
