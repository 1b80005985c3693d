#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/config/config.h"
#include "daemon/engine/engine.h"
#include "daemon/server/settings.h"

namespace tenon::cli {

struct OpenedConfig {
  config::Loaded loaded;
  std::unique_ptr<Engine> engine;
  // Only from OpenDaemonConfig.
  ServerSettings server;
};

// Loads a config file and makes an engine with one worker, or lists every fault on standard error.
std::optional<OpenedConfig> OpenConfig(const std::string& file);

// The same with the configured workers, and with the server's addresses and credentials.
std::optional<OpenedConfig> OpenDaemonConfig(const std::string& file, const AddressFlags& flags);

void AddFaults(const std::vector<ConfigProblem>& problems, config::Report& report);
void SayFaults(const config::Report& report);

}  // namespace tenon::cli
