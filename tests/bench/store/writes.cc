#include <cstdio>

#include "absl/strings/str_cat.h"
#include "daemon/store/open.h"
#include "tests/bench/store/bench.h"
#include "tests/daemon/store/blocking_store.h"

namespace tenon::testing {
namespace {

constexpr int64_t kWritesPerRun = 8;

// Stores durable runs one after another, each write waiting for the one before.
class Writer {
 public:
  Writer(Loop& loop, Store& store, int& next_run, int last_run, int& active)
      : loop_(loop), store_(store), next_run_(next_run), last_run_(last_run), active_(active) {
    Start();
  }

 private:
  void Start() {
    if (next_run_ == last_run_) {
      if (--active_ == 0) loop_.Stop();
      return;
    }
    const std::string id = absl::StrCat(std::hash<std::string>()(absl::StrCat(next_run_++)));
    step_ = store_.Create(
        loop_,
        {.key = {"t", id}, .request_id = id, .durable = true, .header = std::string(1500, 'h')},
        [this](absl::StatusOr<store::Created> created) {
          lease_ = *Must(std::move(created)).lease;
          Write(1);
        });
  }

  void Write(int64_t sequence) {
    if (sequence == kWritesPerRun) return Start();
    store::Change change{.journal = {{sequence, std::string(500, 'e')}}};
    if (sequence == kWritesPerRun - 1) change.outcome = std::string(300, 'o');
    step_ = store_.Commit(loop_, lease_, std::move(change), [this, sequence](auto result) {
      Must(result);
      Write(sequence + 1);
    });
  }

  Loop& loop_;
  Store& store_;
  int& next_run_;
  const int last_run_;
  int& active_;
  store::Lease lease_;
  Pending step_;
};

}  // namespace

void BenchRuns(const TestDatabase& database) {
  constexpr int kRuns = 1000;
  Loop loop;
  const Storage storage = Must(OpenStore(database.url(), "/"));
  int next_run = 0;
  for (const int at_once : {1, 8, 64}) {
    const double cpu = CpuMilliseconds();
    const Instant start = Loop::Now();
    const int last_run = next_run + kRuns;
    int active = at_once;
    std::vector<std::unique_ptr<Writer>> writers(at_once);
    for (auto& writer : writers) {
      writer = std::make_unique<Writer>(loop, *storage.store, next_run, last_run, active);
    }
    loop.Run();
    std::printf("%2d at once: %.2f ms of CPU for a run of 8 writes, %.0f runs/s\n", at_once,
                (CpuMilliseconds() - cpu) / kRuns, 1000 * kRuns / MillisecondsSince(start));
  }
}

void BenchAppends(const TestDatabase& database) {
  constexpr size_t kSamples = 200;
  Loop loop;
  BlockingStore store(loop, Must(OpenStore(database.url(), "/")).store);
  const store::Lease lease = *Must(store.Create({.key = {"t", "r"}, .session_id = "s"})).lease;
  size_t length = 0;
  const auto append = [&](size_t count) {
    const std::string message = absl::StrCat(length, std::string(400, 'm'));
    Must(store.Commit(lease, {.messages = std::vector(count, message)}));
    length += count;
  };
  for (const size_t size : {100, 10'000, 100'000}) {
    while (length < size) append(100);
    std::printf("%6zu messages: %.3f ms to append two\n", size,
                MedianMilliseconds(kSamples, [&](size_t) { append(2); }));
  }
}

}  // namespace tenon::testing
