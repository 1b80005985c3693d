#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "daemon/config/config.h"
#include "daemon/engine/engine.h"

namespace tenon::cli {

struct OpenedConfig {
  config::Loaded loaded;
  std::unique_ptr<Engine> engine;
};

enum class Workers : uint8_t { kOne, kAsConfigured };

// Loads a config file and makes its engine, or lists every fault on standard error.
std::optional<OpenedConfig> OpenConfig(const std::string& file, Workers workers);

void SayFaults(const config::Report& report);

}  // namespace tenon::cli
