#include "daemon/store/sql_store.h"

#include <functional>
#include <random>

#include "absl/hash/hash.h"
#include "daemon/store/rows.h"
#include "daemon/store/tables.h"

namespace tenon {
namespace store {
namespace {

// Renewals, take-overs and sweeps keep their order among themselves.
constexpr size_t kUpkeep = 0;

size_t OrderOf(const Key& run, const std::string& session_id = "") {
  return absl::HashOf(run.tenant, session_id.empty() ? run.id : session_id);
}

// A function of tables.h with all its arguments but the connection.
template <typename Function, typename... Arguments>
auto With(Function function, Arguments... arguments) {
  return [function, ... arguments = std::move(arguments)](sql::Connection& db) {
    return function(db, arguments...);
  };
}

class SqlStore final : public Store {
 public:
  SqlStore(std::shared_ptr<sql::Database> database, Duration lease_time)
      : db_(std::move(database)) {
    std::random_device random;
    owner_ = {std::uniform_int_distribution<int64_t>(1)(random), Milliseconds(lease_time)};
  }

  Duration lease_time() const override { return std::chrono::milliseconds(owner_.lease_ms); }

  Pending Create(Loop& loop, NewRun run, Done<Created> done) override {
    const size_t order = OrderOf(run.key, run.session_id);
    return db_->Write(loop, order, With(store::Create, owner_, std::move(run)), std::move(done));
  }

  Pending Commit(Loop& loop, Lease lease, Change change, Done<bool> done) override {
    const size_t order = OrderOf(lease.run, lease.session_id);
    return db_->Write(loop, order, With(store::Commit, owner_, std::move(lease), std::move(change)),
                      std::move(done));
  }

  Pending Renew(Loop& loop, std::vector<Lease> leases, Done<Renewal> done) override {
    if (leases.empty()) return Nothing(loop, std::move(done));
    return db_->Write(loop, kUpkeep, With(store::Renew, owner_, std::move(leases)),
                      std::move(done));
  }

  Pending TakeOver(Loop& loop, uint32_t limit, Done<std::vector<Lease>> done) override {
    if (!db_->backend().Exists()) return Nothing(loop, std::move(done));
    return db_->Write(loop, kUpkeep, With(store::TakeOver, owner_, limit), std::move(done));
  }

  Pending Cancel(Loop& loop, Key run, std::string outcome, Done<Run> done) override {
    const size_t order = OrderOf(run);
    return db_->Write(loop, order, With(store::Cancel, std::move(run), std::move(outcome)),
                      std::move(done));
  }

  Pending GetRun(Loop& loop, Key run, Done<Run> done) override {
    return db_->Read(loop, With(store::GetRun, std::move(run)), std::move(done));
  }

  Pending LoadRun(Loop& loop, Key run, int64_t after, Done<LoadedRun> done) override {
    return db_->Read(loop, With(store::LoadRun, std::move(run), after), std::move(done));
  }

  Pending ListRuns(Loop& loop, RunFilter filter, Paging paging, Done<Page<Run>> done) override {
    return db_->Read(loop, With(store::ListRuns, std::move(filter), std::move(paging)),
                     std::move(done));
  }

  Pending GetInteraction(Loop& loop, Key interaction, Done<Interaction> done) override {
    return db_->Read(loop, With(store::GetInteraction, std::move(interaction)), std::move(done));
  }

  Pending ListInteractions(Loop& loop, std::string tenant, Paging paging,
                           Done<Page<Interaction>> done) override {
    return db_->Read(loop, With(store::ListInteractions, std::move(tenant), std::move(paging)),
                     std::move(done));
  }

  Pending Claim(Loop& loop, Key interaction, Entry decisions, bool make_durable,
                Done<Lease> done) override {
    const size_t order = OrderOf(interaction);
    return db_->Write(
        loop, order,
        With(store::Claim, owner_, std::move(interaction), std::move(decisions), make_durable),
        std::move(done));
  }

  Pending LoadWindow(Loop& loop, Key session, Done<Window> done) override {
    return db_->Read(loop, With(store::LoadWindow, std::move(session)), std::move(done));
  }

  Pending GetConversation(Loop& loop, Key session, Paging paging, Done<Transcript> done) override {
    return db_->Read(loop, With(store::GetConversation, std::move(session), std::move(paging)),
                     std::move(done));
  }

  Pending ListConversations(Loop& loop, std::string tenant, Paging paging,
                            Done<Page<Conversation>> done) override {
    return db_->Read(loop, With(store::ListConversations, std::move(tenant), std::move(paging)),
                     std::move(done));
  }

  Pending DeleteConversation(Loop& loop, Key session, Done<bool> done) override {
    const size_t order = OrderOf(session);
    return db_->Write(loop, order, With(store::DeleteConversation, std::move(session)),
                      std::move(done));
  }

  Pending Sweep(Loop& loop, Retention retention, Done<int64_t> done) override {
    if (!db_->backend().Exists()) return Nothing(loop, std::move(done));
    return db_->Write(loop, kUpkeep, With(store::Sweep, retention), std::move(done));
  }

 private:
  template <typename T>
  static Pending Nothing(Loop& loop, Done<T> done) {
    return loop.Soon([done = std::move(done)]() mutable { done(T{}); });
  }

  const std::shared_ptr<sql::Database> db_;
  Owner owner_;
};

}  // namespace
}  // namespace store

std::shared_ptr<Store> MakeSqlStore(std::shared_ptr<sql::Database> database, Duration lease_time) {
  return std::make_shared<store::SqlStore>(std::move(database), lease_time);
}

}  // namespace tenon
