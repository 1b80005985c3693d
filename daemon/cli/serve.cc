#include <sys/resource.h>

#include <atomic>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_join.h"
#include "daemon/cli/commands.h"
#include "daemon/cli/console.h"
#include "daemon/cli/open_config.h"
#include "daemon/cli/signals.h"
#include "daemon/server/server.h"
#include "daemon/telemetry/endpoint.h"
#include "daemon/telemetry/log.h"
#include "daemon/telemetry/recorder.h"
#include "runtime/base/status.h"

namespace tenon::cli {
namespace {

using telemetry::Level;
using telemetry::LogLine;

constexpr Duration kDefaultDrainTime = std::chrono::seconds(25);
constexpr Duration kCredentialsInterval = std::chrono::seconds(1);

// Each run in flight holds a socket or two, and the usual soft limit is 1024.
void RaiseDescriptorLimit() {
  rlimit limit = {};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

absl::StatusOr<std::optional<ListenAddress>> ParseFlag(const char* flag, const std::string& text) {
  if (text.empty()) return std::nullopt;
  const absl::StatusOr<ListenAddress> address = ListenAddress::Parse(text);
  if (!address.ok()) return Within(flag, address.status());
  return *address;
}

// A daemon's life, as its main thread leads it.
class Daemon {
 public:
  Daemon(std::string file, OpenedConfig opened)
      : file_(std::move(file)),
        loaded_(std::move(opened.loaded)),
        settings_(std::move(opened.server)),
        recorder_(
            std::make_shared<telemetry::Recorder>(loaded_.config, settings_.metrics.has_value())),
        engine_(std::move(opened.engine)) {
    engine_->SetTelemetry(recorder_);
  }

  absl::Status Start() {
    std::optional<ListenAddress> metrics = settings_.metrics;
    if (metrics) {
      TENON_ASSIGN_OR_RETURN(
          endpoint_,
          telemetry::Endpoint::Start(
              metrics->host, metrics->port,
              {.metrics = [this] { return recorder_->RenderMetrics(engine_->runs_in_flight()); },
               .ready = [this] { return ready_.load(); }}));
      metrics->port = endpoint_->port();
    }
    TENON_ASSIGN_OR_RETURN(server_, Server::Start(*engine_, settings_));
    ready_ = true;
    Say("tenon: listening on " + server_->address());
    if (metrics)
      LogLine(Level::kInfo, "serving metrics").Add("address", metrics->ToString()).Write();
    return absl::OkStatus();
  }

  void ServeUntilStopped(DaemonSignals& signals) {
    const bool has_credentials = settings_.credentials != Credentials();
    while (true) {
      const DaemonSignals::Request request =
          signals.Wait(has_credentials ? std::optional(kCredentialsInterval) : std::nullopt);
      if (request == DaemonSignals::Request::kStop) break;
      request == DaemonSignals::Request::kReload ? Reload() : RefreshCredentials();
    }
    ready_ = false;
    LogLine(Level::kInfo, "draining").Add("runs", engine_->runs_in_flight()).Write();
    server_->Drain(FromProto(loaded_.config.drain_time(), kDefaultDrainTime));
  }

 private:
  void Reload() {
    config::Report report;
    const bool reloaded = TryReload(report);
    recorder_->Reloaded(reloaded ? &loaded_.config : nullptr);
    if (reloaded) {
      return LogLine(Level::kInfo, "reloaded").Add("agents", loaded_.config.agents_size()).Write();
    }
    for (const std::string& fault : report.Lines()) {
      LogLine(Level::kError, "not reloaded; the old config serves on")
          .Add("problem", fault)
          .Write();
    }
  }

  bool TryReload(config::Report& report) {
    std::optional<config::Loaded> next = config::Load(file_, report);
    if (!next) return false;
    std::vector<ConfigProblem> problems;
    const ProblemSink sink(problems);
    CheckReload(loaded_.config, next->config, sink);
    ServerSettings settings =
        ServerSettings::Read(next->config, next->base, {settings_.listen, settings_.metrics}, sink);
    if (problems.empty() && report.ok()) engine_->Reload(next->config, next->base, problems);
    AddFaults(problems, report);
    if (!report.ok()) return false;
    loaded_ = *std::move(next);
    settings_ = std::move(settings);
    server_->Use(settings_.credentials);
    return true;
  }

  void RefreshCredentials() {
    std::vector<ConfigProblem> problems;
    Credentials read = Credentials::Read(loaded_.config, loaded_.base, &settings_.credentials,
                                         ProblemSink(problems));
    if (read != settings_.credentials) {
      settings_.credentials = std::move(read);
      server_->Use(settings_.credentials);
      LogLine(Level::kInfo, "credentials changed").Write();
    }
    std::string trouble =
        absl::StrJoin(problems, "; ", [](std::string* out, const ConfigProblem& problem) {
          absl::StrAppend(out, absl::StrJoin(problem.path, "."), ": ", problem.message);
        });
    if (!trouble.empty() && trouble != trouble_) {
      LogLine(Level::kError, "bad credentials").Add("problem", trouble).Write();
    }
    trouble_ = std::move(trouble);
  }

  const std::string file_;
  config::Loaded loaded_;
  ServerSettings settings_;
  // What was wrong with the credentials when they were last read.
  std::string trouble_;
  std::atomic<bool> ready_ = false;
  const std::shared_ptr<telemetry::Recorder> recorder_;
  const std::unique_ptr<Engine> engine_;
  std::unique_ptr<telemetry::Endpoint> endpoint_;
  std::unique_ptr<Server> server_;
};

}  // namespace

Exit Serve(const ServeArguments& arguments) {
  const auto listen = ParseFlag("--listen", arguments.listen);
  const auto metrics = ParseFlag("--metrics", arguments.metrics);
  if (!listen.ok()) return Fail(Exit::kUsage, listen.status());
  if (!metrics.ok()) return Fail(Exit::kUsage, metrics.status());
  RaiseDescriptorLimit();
  DaemonSignals signals;
  std::optional<OpenedConfig> opened = OpenDaemonConfig(arguments.config, {*listen, *metrics});
  if (!opened) return Exit::kUsage;

  signals.CatchStop();
  const absl::Cleanup flush = telemetry::FlushLog;
  Daemon daemon(arguments.config, *std::move(opened));
  if (const absl::Status started = daemon.Start(); !started.ok())
    return Fail(Exit::kUsage, started);
  daemon.ServeUntilStopped(signals);
  return Exit::kOk;
}

}  // namespace tenon::cli
