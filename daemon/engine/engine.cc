#include "daemon/engine/engine.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "daemon/engine/worker.h"
#include "daemon/store/open.h"
#include "daemon/system/cpus.h"

namespace tenon {
namespace {

constexpr uint32_t kDefaultMaxRuns = 16384;
constexpr uint32_t kMaxWorkers = 256;

store::Retention RetentionOf(const v1::Retention& config) {
  const auto age = [](const google::protobuf::Duration& duration) {
    const Duration value = FromProto(duration, Duration::zero());
    return value == Duration::zero() ? std::nullopt : std::optional(value);
  };
  return {age(config.finished_runs()), age(config.idle_conversations()),
          age(config.pending_interactions())};
}

}  // namespace

struct Engine::Parts {
  Worker& NextWorker() { return *workers[next_worker++ % workers.size()]; }

  // A light load stays on few workers, whose wake-ups and connections then serve more runs each.
  // Needs the lock.
  Worker& WorkerForRun() {
    const auto spare = std::ranges::find_if(workers, &Worker::HasTimeToSpare);
    return spare == workers.end() ? NextWorker() : **spare;
  }

  Storage storage;
  std::shared_ptr<Telemetry> telemetry;
  std::vector<std::unique_ptr<Worker>> workers;
  std::atomic<size_t> next_worker = 0;
  std::unique_ptr<Keeper> keeper;

  // Held while the set of agents changes.
  std::mutex admin_mutex;

  std::mutex mutex;
  std::shared_ptr<Catalog> catalog;
  size_t in_flight = 0;
  bool draining = false;
  std::condition_variable idle;
};

Engine::Engine(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

std::unique_ptr<Engine> Engine::Create(const v1::Config& config, const std::filesystem::path& base,
                                       std::vector<ConfigProblem>& problems) {
  const size_t known_problems = problems.size();
  const ProblemSink sink(problems);
  auto parts = std::make_unique<Parts>();
  StoreOptions options;
  options.lease_time = FromProto(config.lease_time(), options.lease_time);
  absl::StatusOr<Storage> storage = OpenStore(config.store(), base, options);
  // To list the config's other faults too, a store that is never opened stands in.
  if (!(sink / "store").Check(storage.status())) storage = OpenStore("sqlite:unused", base);
  parts->storage = std::move(storage).value();
  parts->catalog = std::make_shared<Catalog>(config, base, parts->storage.database, problems);
  if (config.workers() > kMaxWorkers) (sink / "workers").Add(absl::StrCat("at most ", kMaxWorkers));
  if (problems.size() > known_problems) return nullptr;

  parts->workers.resize(config.workers() > 0 ? config.workers() : UsableCpus());
  for (auto& worker : parts->workers) worker = std::make_unique<Worker>();
  parts->keeper = std::make_unique<Keeper>(parts->workers[0]->loop(), parts->storage.store);
  return std::unique_ptr<Engine>(new Engine(std::move(parts)));
}

Engine::~Engine() {
  Drain(Duration::zero());
  for (auto& worker : parts_->workers) worker->Stop();
}

void Engine::SetTelemetry(std::shared_ptr<Telemetry> telemetry) {
  parts_->telemetry = std::move(telemetry);
}

void Engine::StartDuties() {
  parts_->keeper->StartDuties(
      RetentionOf(catalog()->config().retention()), [this](store::Lease lease) {
        Submit({.options = {.stream = false}, .orphan = std::move(lease)}, nullptr);
      });
}

void Engine::Reload(const v1::Config& config, const std::filesystem::path& base,
                    std::vector<ConfigProblem>& problems) {
  const std::lock_guard admin(parts_->admin_mutex);
  const size_t known_problems = problems.size();
  const std::shared_ptr<const Catalog> old = catalog();
  auto next = std::make_shared<Catalog>(config, base, parts_->storage.database, problems);
  if (config.store() != old->config().store()) {
    (ProblemSink(problems) / "store").Add("the store can change only with a restart");
  }
  next->KeepRegistered(*old, ProblemSink(problems));
  if (problems.size() > known_problems) return;
  const std::lock_guard lock(parts_->mutex);
  parts_->catalog = std::move(next);
}

void Engine::Drain(Duration grace) {
  parts_->keeper->StopDuties();
  std::unique_lock lock(parts_->mutex);
  parts_->draining = true;
  const auto all_ended = [this] { return parts_->in_flight == 0; };
  // Evicting again catches a job that was admitted, but had not reached its worker yet.
  for (Duration wait = grace; !parts_->idle.wait_for(lock, wait, all_ended);
       wait = std::chrono::milliseconds(100)) {
    for (auto& worker : parts_->workers) worker->EvictAll();
  }
}

std::shared_ptr<RunHandle> Engine::Submit(Order order, std::shared_ptr<RunObserver> observer) {
  Worker* worker = nullptr;
  {
    const std::lock_guard lock(parts_->mutex);
    order.catalog = parts_->catalog;
    const uint32_t configured = order.catalog->config().max_runs();
    const uint32_t limit = configured == 0 ? kDefaultMaxRuns : configured;
    if (parts_->draining) {
      order.refusal = absl::UnavailableError("the daemon is stopping");
    } else if (parts_->in_flight >= limit) {
      order.refusal = absl::ResourceExhaustedError(
          absl::StrCat("the daemon has its limit of ", limit, " runs in flight (max_runs)"));
    }
    parts_->in_flight += order.refusal.ok();
    worker = &parts_->WorkerForRun();
  }
  auto ended = [parts = parts_.get(), admitted = order.refusal.ok()] {
    if (!admitted) return;
    const std::lock_guard lock(parts->mutex);
    if (--parts->in_flight == 0 && parts->draining) parts->idle.notify_all();
  };
  return worker->Start(*parts_->keeper, parts_->telemetry.get(), std::move(order),
                       std::move(observer), ended);
}

std::shared_ptr<RunHandle> Engine::Start(v1::RunRequest request, RunOptions options,
                                         std::shared_ptr<RunObserver> observer) {
  return Submit({std::move(request), std::move(options)}, std::move(observer));
}

std::shared_ptr<RunHandle> Engine::Watch(std::string tenant, std::string run_id, uint64_t after,
                                         RunOptions options,
                                         std::shared_ptr<RunObserver> observer) {
  return Submit({.options = std::move(options),
                 .watch = store::Key{std::move(tenant), std::move(run_id)},
                 .watch_after = after},
                std::move(observer));
}

void Engine::Perform(absl::AnyInvocable<Pending(Loop&, Callback<>)> start) {
  parts_->NextWorker().Perform(std::move(start));
}

std::shared_ptr<const Catalog> Engine::catalog() const {
  const std::lock_guard lock(parts_->mutex);
  return parts_->catalog;
}

absl::Status Engine::RegisterAgent(const v1::Agent& agent) {
  const std::lock_guard admin(parts_->admin_mutex);
  return parts_->catalog->Register(agent);
}

absl::Status Engine::DeleteAgent(const std::string& id) {
  const std::lock_guard admin(parts_->admin_mutex);
  return parts_->catalog->Delete(id);
}

Keeper& Engine::keeper() { return *parts_->keeper; }

size_t Engine::runs_in_flight() const {
  const std::lock_guard lock(parts_->mutex);
  return parts_->in_flight;
}

}  // namespace tenon
