#include "daemon/engine/worker.h"

#include <pthread.h>

#include <ctime>

namespace tenon {

// A job's place on a worker, and the handle by which other threads reach it.
class Worker::Seat : public RunHandle,
                     private RunObserver,
                     public std::enable_shared_from_this<Seat> {
 public:
  Seat(Worker& worker, std::shared_ptr<RunObserver> observer, Callback<> ended)
      : worker_(worker),
        loop_(worker.loop_),
        observer_(std::move(observer)),
        ended_(std::move(ended)) {}

  void Begin(Workplace place, Order order) {
    worker_.seats_[this] = shared_from_this();
    job_ = std::make_unique<Job>(place, std::move(order), static_cast<RunObserver&>(*this));
    job_->Start();
  }

  void Evict() { job_->Evict(); }

  void Vacate() {
    job_.reset();
    observer_.reset();
    --worker_.jobs_;
    std::exchange(ended_, nullptr)();
  }

  void Cancel() override { Post(&Job::Cancel); }
  void Leave() override { Post(&Job::Leave); }
  void Steer(std::string text) override { Post(&Job::Steer, std::move(text)); }
  void Answer(v1::ToolResult result) override { Post(&Job::Answer, std::move(result)); }
  void CloseInput() override { Post(&Job::CloseInput); }
  void Ignore(std::string reason) override { Post(&Job::Ignore, std::move(reason), std::string()); }

 private:
  template <typename Method, typename... Arguments>
  void Post(Method method, Arguments... arguments) {
    const std::shared_ptr<Loop> loop = loop_.lock();
    if (!loop) return;
    loop->Post([self = shared_from_this(), method, ... arguments = std::move(arguments)]() mutable {
      if (self->job_) std::invoke(method, *self->job_, std::move(arguments)...);
    });
  }

  bool Congested() const override { return observer_ && observer_->Congested(); }

  void OnEvents(std::vector<v1::RunEvent> events, bool last) override {
    if (observer_) observer_->OnEvents(std::move(events), last);
    if (!last) return;
    worker_.loop_->Post([self = shared_from_this()] {
      if (self->worker_.seats_.erase(self.get()) > 0) self->Vacate();
    });
  }

  Worker& worker_;
  const std::weak_ptr<Loop> loop_;
  std::shared_ptr<RunObserver> observer_;
  Callback<> ended_;
  std::unique_ptr<Job> job_;
};

Worker::Worker()
    : thread_([this] {
        pthread_setname_np(pthread_self(), "tenon-worker");
        loop_->Run();
      }) {}

Worker::~Worker() { Stop(); }

std::shared_ptr<RunHandle> Worker::Start(Keeper& keeper, Telemetry* telemetry, Order order,
                                         std::shared_ptr<RunObserver> observer, Callback<> ended) {
  ++jobs_;
  auto seat = std::make_shared<Seat>(*this, std::move(observer), std::move(ended));
  loop_->Post([seat, place = Workplace{*loop_, keeper, telemetry},
               order = std::move(order)]() mutable { seat->Begin(place, std::move(order)); });
  return seat;
}

void Worker::Perform(absl::AnyInvocable<Pending(Loop&, Callback<>)> start) {
  loop_->Post([this, start = std::move(start)]() mutable {
    const uint64_t id = next_errand_++;
    Pending errand = start(*loop_, [this, id] { loop_->Post([this, id] { errands_.erase(id); }); });
    errands_[id] = std::move(errand);
  });
}

bool Worker::HasTimeToSpare() {
  constexpr int kFewJobs = 64;
  constexpr Duration kSampleTime = std::chrono::milliseconds(10);
  if (jobs_ >= kFewJobs) return false;
  const Instant now = Loop::Now();
  if (now - sampled_at_ < kSampleTime) return was_idle_;
  clockid_t clock{};
  timespec used{};
  if (pthread_getcpuclockid(thread_.native_handle(), &clock) != 0) return false;
  clock_gettime(clock, &used);
  const Duration cpu = std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
  was_idle_ = (cpu - std::exchange(sampled_cpu_, cpu)) * 10 < now - std::exchange(sampled_at_, now);
  return was_idle_;
}

void Worker::EvictAll() {
  loop_->Post([this] {
    for (const auto& [key, seat] : seats_) seat->Evict();
  });
}

void Worker::Stop() {
  if (!thread_.joinable()) return;
  loop_->Post([this] {
    for (const auto& [key, seat] : std::exchange(seats_, {})) seat->Vacate();
    errands_.clear();
    loop_->Stop();
  });
  thread_.join();
}

}  // namespace tenon
