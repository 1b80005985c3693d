#pragma once

#include <map>
#include <memory>
#include <string>

#include "daemon/engine/telemetry.h"

namespace tenon::telemetry {

class Exporter;
class Metrics;

// What probes need from one version of the config.
struct ProbeSettings {
  bool error_messages = false;
  // The kind of each provider that has a name of its own.
  std::map<std::string, std::string> provider_kinds;
};

// Where a probe reports, apart from the log. The first two may be null, and must outlive it.
struct Sinks {
  Metrics* metrics = nullptr;
  Exporter* exporter = nullptr;
  std::shared_ptr<const ProbeSettings> settings;
};

// Turns what one run does into metrics, spans and a log line. It takes names and numbers from the
// run, and never text that a user, a model or a tool wrote.
std::unique_ptr<RunProbe> MakeProbe(Sinks sinks, const std::string& agent_id,
                                    const Metadata& metadata);

}  // namespace tenon::telemetry
