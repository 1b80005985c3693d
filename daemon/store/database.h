#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "daemon/store/connection.h"
#include "providers/io/loop.h"

namespace tenon::sql {

// Runs transactions on threads of its own, each with one connection that is opened, checked for
// its version and reopened as needed. Safe to share between threads.
//
// `work` takes a Connection and returns a StatusOr. An error, its own or the connection's, undoes
// all that it wrote. It must own what it uses, must not own the Database, and may be run twice.
class Database {
 public:
  template <typename Work>
  using Result = std::invoke_result_t<const Work&, Connection&>;

  Database(std::unique_ptr<Backend> backend, Duration patience);
  // Finishes what was submitted.
  ~Database();

  const Backend& backend() const { return *backend_; }

  template <typename Work>
  Pending Read(Loop& loop, Work work, Callback<Result<Work>> done) {
    return Submit(loop, Reader(), std::move(work), std::move(done));
  }

  // Writes with the same `order` happen in the order made.
  template <typename Work>
  Pending Write(Loop& loop, size_t order, Work work, Callback<Result<Work>> done) {
    return Submit(loop, *writers_[order % writers_.size()], std::move(work), std::move(done));
  }

  // A long read that nothing waits for, on a connection of its own. It is dropped if the database
  // is down, and should return soon after a stop is requested.
  using Chore = std::function<void(Connection&, const std::stop_token&)>;
  void ReadAtLeisure(Chore chore);

  // What is kept in memory about this database: one T, made from it on first use. It outlives every
  // transaction, and every config that uses the database.
  template <typename T>
  T& Cache() {
    std::call_once(cache_made_, [this] { cache_ = std::make_shared<T>(*this); });
    return *static_cast<T*>(cache_.get());
  }

 private:
  class Lane;

  class Job {
   public:
    virtual ~Job() = default;
    // Whether to keep what it wrote.
    virtual bool Run(Connection& connection) = 0;
    // Delivers what Run gave, unless the transaction failed.
    virtual void Finish(const absl::Status& transaction) = 0;

    const Instant submitted = Loop::Now();
  };

  template <typename Work>
  class JobOf final : public Job {
   public:
    JobOf(Work work, Callback<Result<Work>> deliver)
        : work_(std::move(work)), deliver_(std::move(deliver)) {}
    bool Run(Connection& connection) override {
      result_ = work_(connection);
      return result_.ok();
    }
    void Finish(const absl::Status& transaction) override {
      deliver_(transaction.ok() ? std::move(result_) : Result<Work>(transaction));
    }

   private:
    const Work work_;
    Callback<Result<Work>> deliver_;
    Result<Work> result_;
  };

  template <typename Work>
  static Pending Submit(Loop& loop, Lane& lane, Work work, Callback<Result<Work>> done) {
    auto handoff = loop.Expect<Result<Work>>(std::move(done));
    Enqueue(lane, std::make_unique<JobOf<Work>>(std::move(work), std::move(handoff.deliver)));
    return std::move(handoff.pending);
  }
  static void Enqueue(Lane& lane, std::unique_ptr<Job> job);
  // The least busy one.
  Lane& Reader();

  const std::unique_ptr<Backend> backend_;
  std::once_flag cache_made_;
  std::shared_ptr<void> cache_;
  std::stop_source closing_;
  // It ends after the others, which may add to it.
  std::unique_ptr<Lane> chores_;
  std::vector<std::unique_ptr<Lane>> writers_;
  std::vector<std::unique_ptr<Lane>> readers_;
};

}  // namespace tenon::sql
