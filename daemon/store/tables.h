#pragma once

#include <string_view>
#include <vector>

#include "daemon/store/connection.h"
#include "runtime/contracts/store.h"

// The body of each of Store's transactions, under the same name and contract.
namespace tenon::store {

// The process that takes leases, and for how long.
struct Owner {
  int64_t id = 0;
  int64_t lease_ms = 0;
};

// run_writes.cc
absl::StatusOr<Created> Create(sql::Connection& db, Owner owner, const NewRun& run);
absl::StatusOr<bool> Commit(sql::Connection& db, Owner owner, const Lease& lease,
                            const Change& change);
absl::StatusOr<Run> Cancel(sql::Connection& db, const Key& key, std::string_view outcome);
void Journal(sql::Connection& db, int64_t run, int64_t sequence, std::string_view data);

// run_reads.cc
absl::StatusOr<Run> GetRun(sql::Connection& db, const Key& key);
absl::StatusOr<LoadedRun> LoadRun(sql::Connection& db, const Key& key, int64_t after);
absl::StatusOr<Page<Run>> ListRuns(sql::Connection& db, const RunFilter& filter,
                                   const Paging& paging);

// upkeep.cc
absl::StatusOr<Renewal> Renew(sql::Connection& db, Owner owner, const std::vector<Lease>& leases);
absl::StatusOr<std::vector<Lease>> TakeOver(sql::Connection& db, Owner owner, int64_t limit);
absl::StatusOr<int64_t> Sweep(sql::Connection& db, const Retention& retention);
// Ends the run that holds a conversation, if it is not durable and its lease has run out.
void AbandonLapsedHolder(sql::Connection& db, const Key& session);

// interactions.cc
absl::StatusOr<Interaction> GetInteraction(sql::Connection& db, const Key& key);
absl::StatusOr<Page<Interaction>> ListInteractions(sql::Connection& db, std::string_view tenant,
                                                   const Paging& paging);
absl::StatusOr<Lease> Claim(sql::Connection& db, Owner owner, const Key& key,
                            const Entry& decisions, bool make_durable);

// conversations.cc
absl::StatusOr<Window> LoadWindow(sql::Connection& db, const Key& session);
absl::StatusOr<Transcript> GetConversation(sql::Connection& db, const Key& session,
                                           const Paging& paging);
absl::StatusOr<Page<Conversation>> ListConversations(sql::Connection& db, std::string_view tenant,
                                                     const Paging& paging);
absl::StatusOr<bool> DeleteConversation(sql::Connection& db, const Key& session);
// Applies the messages and the compaction of `change`, creating the conversation if need be.
absl::Status Extend(sql::Connection& db, const Key& session, const Change& change);
// FailedPrecondition, naming the run, if one holds the conversation.
absl::Status CheckFree(sql::Connection& db, const Key& session);

}  // namespace tenon::store
