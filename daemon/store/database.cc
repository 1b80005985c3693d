#include "daemon/store/database.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "absl/strings/str_join.h"
#include "daemon/store/migrations.h"
#include "runtime/base/status.h"

namespace tenon::sql {

std::string List(std::span<const int64_t> numbers) {
  return absl::StrCat("[", absl::StrJoin(numbers, ","), "]");
}

// A queue, and the thread and connection that serve it.
class Database::Lane {
 public:
  Lane(const Backend& backend, Access access, Duration patience)
      : backend_(backend), access_(access), patience_(patience) {}

  ~Lane() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_one();
    if (thread_.joinable()) thread_.join();
  }

  size_t load() const { return load_; }

  void Add(std::unique_ptr<Job> job) {
    ++load_;
    {
      const std::lock_guard lock(mutex_);
      queue_.push_back(std::move(job));
      if (!thread_.joinable()) thread_ = std::thread(&Lane::Serve, this);
    }
    wake_.notify_one();
  }

 private:
  using Jobs = std::span<const std::unique_ptr<Job>>;

  void Serve() {
    // SQLite has one writer, so writes that wait together share a transaction and its fsync.
    // PostgreSQL groups commits itself, and longer transactions there would invite deadlocks.
    const size_t most =
        access_ == Access::kWrite && backend_.dialect() == Dialect::kSqlite ? 64 : 1;
    for (std::vector<std::unique_ptr<Job>> batch;; batch.clear()) {
      {
        std::unique_lock lock(mutex_);
        wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
        if (queue_.empty()) return;
        for (; !queue_.empty() && batch.size() < most; queue_.pop_front()) {
          batch.push_back(std::move(queue_.front()));
        }
      }
      Run(batch);
    }
  }

  void Run(Jobs jobs) {
    // Behind a database that does not answer, each job would otherwise wait for its own time-out.
    if (!outage_.ok() && outage_time_ - jobs.back()->submitted > patience_) {
      return Finish(jobs, outage_);
    }
    absl::Status status = Begin();
    const bool began = status.ok();
    if (began) status = Transact(jobs);
    if (!status.ok()) connection_.reset();
    outage_ = absl::IsUnavailable(status) ? status : absl::OkStatus();
    outage_time_ = Loop::Now();
    if (status.ok() || !began || jobs.size() == 1) return Finish(jobs, status);
    // One job, too large for the disk perhaps, must not fail the others.
    for (size_t i = 0; i < jobs.size(); ++i) Run(jobs.subspan(i, 1));
  }

  absl::Status Begin() {
    if (connection_ == nullptr || !connection_->Alive()) {
      TENON_ASSIGN_OR_RETURN(connection_, backend_.Connect(patience_));
      TENON_RETURN_IF_ERROR(Migrate(*connection_));
    }
    connection_->Begin(access_);
    return connection_->status();
  }

  absl::Status Transact(Jobs jobs) {
    Connection& db = *connection_;
    if (jobs.size() == 1) {
      db.Query(jobs.front()->Run(db) ? "COMMIT" : "ROLLBACK");
      return db.status();
    }
    for (const std::unique_ptr<Job>& job : jobs) {
      db.Execute("SAVEPOINT job");
      if (!job->Run(db)) db.Execute("ROLLBACK TO job");
      db.Execute("RELEASE job");
    }
    db.Query("COMMIT");
    return db.status();
  }

  void Finish(Jobs jobs, const absl::Status& status) {
    load_ -= jobs.size();
    for (const std::unique_ptr<Job>& job : jobs) job->Finish(status);
  }

  const Backend& backend_;
  const Access access_;
  const Duration patience_;
  std::atomic<size_t> load_ = 0;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::unique_ptr<Job>> queue_;
  bool stopping_ = false;
  std::thread thread_;

  // These belong to the thread.
  std::unique_ptr<Connection> connection_;
  absl::Status outage_;
  Instant outage_time_;
};

Database::Database(std::unique_ptr<Backend> backend, Duration patience)
    : backend_(std::move(backend)),
      chores_(std::make_unique<Lane>(*backend_, Access::kRead, patience)) {
  constexpr size_t kReaders = 4;
  const size_t writers = backend_->dialect() == Dialect::kSqlite ? 1 : 6;
  while (writers_.size() < writers) {
    writers_.push_back(std::make_unique<Lane>(*backend_, Access::kWrite, patience));
  }
  while (readers_.size() < kReaders) {
    readers_.push_back(std::make_unique<Lane>(*backend_, Access::kRead, patience));
  }
}

Database::~Database() { closing_.request_stop(); }

void Database::ReadAtLeisure(Chore chore) {
  auto work = [chore = std::move(chore), stop = closing_.get_token()](Connection& db) {
    chore(db, stop);
    return absl::OkStatus();
  };
  chores_->Add(
      std::make_unique<JobOf<decltype(work)>>(std::move(work), [](const absl::Status&) {}));
}

void Database::Enqueue(Lane& lane, std::unique_ptr<Job> job) { lane.Add(std::move(job)); }

Database::Lane& Database::Reader() {
  return **std::ranges::min_element(readers_, {}, [](const auto& lane) { return lane->load(); });
}

}  // namespace tenon::sql
