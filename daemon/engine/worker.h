#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <thread>

#include "absl/container/flat_hash_map.h"
#include "daemon/engine/job.h"

namespace tenon {

// A thread with a loop, and the work that lives on it. Its methods may be called from any thread.
class Worker {
 public:
  Worker();
  // Stops the thread, if Stop has not.
  ~Worker();

  Loop& loop() { return *loop_; }

  // Starts a job. `ended` is called on the worker, once the job has been freed.
  std::shared_ptr<RunHandle> Start(Keeper& keeper, Telemetry* telemetry, Order order,
                                   std::shared_ptr<RunObserver> observer, Callback<> ended);

  // Calls `start` on the loop, and keeps what it returns until it calls its second argument.
  void Perform(absl::AnyInvocable<Pending(Loop&, Callback<>)> start);

  // Whether it has few jobs, and has lately been idle for most of the time. One thread at a time.
  bool HasTimeToSpare();

  // Calls Job::Evict on every job.
  void EvictAll();

  // Drops what is left, and joins the thread.
  void Stop();

 private:
  class Seat;

  // Shared with handles, which may outlive the worker.
  const std::shared_ptr<Loop> loop_ = std::make_shared<Loop>();
  absl::flat_hash_map<Seat*, std::shared_ptr<Seat>> seats_;
  absl::flat_hash_map<uint64_t, Pending> errands_;
  uint64_t next_errand_ = 0;
  std::atomic<int> jobs_ = 0;
  Instant sampled_at_;
  Duration sampled_cpu_{};
  bool was_idle_ = true;
  std::thread thread_;
};

}  // namespace tenon
