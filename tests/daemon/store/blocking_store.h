#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/contracts/store.h"
#include "tests/daemon/store/test_database.h"

namespace tenon::testing {

// Store's methods, waiting for their results.
class BlockingStore {
 public:
  BlockingStore(Loop& loop, std::shared_ptr<Store> store) : loop_(loop), store_(std::move(store)) {}

  Store& async() { return *store_; }

 private:
  template <typename T, typename Method, typename... Arguments>
  absl::StatusOr<T> Call(Method method, const Arguments&... arguments) {
    return Await<T>(loop_, [&](store::Done<T> done) {
      return (*store_.*method)(loop_, arguments..., std::move(done));
    });
  }

  Loop& loop_;
  std::shared_ptr<Store> store_;

 public:
  using Key = store::Key;
  using Paging = store::Paging;

  auto Create(const store::NewRun& run) { return Call<store::Created>(&Store::Create, run); }
  auto Commit(const store::Lease& lease, const store::Change& change) {
    return Call<bool>(&Store::Commit, lease, change);
  }
  auto Renew(const std::vector<store::Lease>& leases) {
    return Call<store::Renewal>(&Store::Renew, leases);
  }
  auto TakeOver(uint32_t limit = 100) {
    return Call<std::vector<store::Lease>>(&Store::TakeOver, limit);
  }
  auto Cancel(const Key& run) { return Call<store::Run>(&Store::Cancel, run, "cancelled"); }
  auto GetRun(const Key& run) { return Call<store::Run>(&Store::GetRun, run); }
  auto LoadRun(const Key& run, int64_t after = 0) {
    return Call<store::LoadedRun>(&Store::LoadRun, run, after);
  }
  auto ListRuns(const store::RunFilter& filter, const Paging& paging = {}) {
    return Call<store::Page<store::Run>>(&Store::ListRuns, filter, paging);
  }
  auto GetInteraction(const Key& key) {
    return Call<store::Interaction>(&Store::GetInteraction, key);
  }
  auto ListInteractions(const std::string& tenant, const Paging& paging = {}) {
    return Call<store::Page<store::Interaction>>(&Store::ListInteractions, tenant, paging);
  }
  auto Claim(const Key& key, const store::Entry& decisions, bool make_durable = false) {
    return Call<store::Lease>(&Store::Claim, key, decisions, make_durable);
  }
  auto LoadWindow(const Key& session) { return Call<store::Window>(&Store::LoadWindow, session); }
  auto GetConversation(const Key& session, const Paging& paging = {}) {
    return Call<store::Transcript>(&Store::GetConversation, session, paging);
  }
  auto ListConversations(const std::string& tenant, const Paging& paging = {}) {
    return Call<store::Page<store::Conversation>>(&Store::ListConversations, tenant, paging);
  }
  auto DeleteConversation(const Key& session) {
    return Call<bool>(&Store::DeleteConversation, session);
  }
  auto Sweep(const store::Retention& retention) { return Call<int64_t>(&Store::Sweep, retention); }
};

}  // namespace tenon::testing
