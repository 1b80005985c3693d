#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "daemon/catalog/problem.h"
#include "daemon/engine/run_handle.h"
#include "tenon/v1/config.pb.h"
#include "tenon/v1/run.pb.h"

namespace tenon {

class Catalog;
class Keeper;
class Telemetry;
struct Order;

// Performs runs on its own worker threads, for the gRPC services and the command line alike. Safe
// to share between threads. Destroying it drains it with no grace.
class Engine {
 public:
  // Null if the config is wrong; `problems` then has every fault. Relative paths start at `base`.
  // It dials nothing and starts no program.
  static std::unique_ptr<Engine> Create(const v1::Config& config, const std::filesystem::path& base,
                                        std::vector<ConfigProblem>& problems);
  ~Engine();

  // Call it before the first run.
  void SetTelemetry(std::shared_ptr<Telemetry> telemetry);

  // For a daemon: takes over the durable runs of dead replicas, and sweeps the store.
  void StartDuties();

  // Gives new runs the providers, tools and agents of another config; registered agents stay. If
  // it adds any problem, nothing changes. Workers and the store are those of the first config.
  void Reload(const v1::Config& config, const std::filesystem::path& base,
              std::vector<ConfigProblem>& problems);

  // Refuses new runs, and waits up to `grace` for those in flight. Then it hands the durable ones
  // over, fails the rest, and returns when all have ended.
  void Drain(Duration grace);

  // A bad request, overload and a drain are reported as the run's error event.
  std::shared_ptr<RunHandle> Start(v1::RunRequest request, RunOptions options,
                                   std::shared_ptr<RunObserver> observer);

  // Follows a stored run from the event after `after`.
  std::shared_ptr<RunHandle> Watch(std::string tenant, std::string run_id, uint64_t after,
                                   RunOptions options, std::shared_ptr<RunObserver> observer);

  // Calls `start` on a worker, and keeps what it returns until it calls its second argument.
  void Perform(absl::AnyInvocable<Pending(Loop&, Callback<>)> start);

  std::shared_ptr<const Catalog> catalog() const;
  absl::Status RegisterAgent(const v1::Agent& agent);
  absl::Status DeleteAgent(const std::string& id);

  Keeper& keeper();
  size_t runs_in_flight() const;

 private:
  struct Parts;

  explicit Engine(std::unique_ptr<Parts> parts);
  std::shared_ptr<RunHandle> Submit(Order order, std::shared_ptr<RunObserver> observer);

  const std::unique_ptr<Parts> parts_;
};

}  // namespace tenon
