#include <set>

#include "tests/daemon/store/blocking_store.h"
#include "tests/daemon/store/on_both.h"

namespace tenon::testing {
namespace {

using namespace std::string_literals;
using Code = absl::StatusCode;
using store::Change;
using store::Created;
using store::Lease;
using store::NewRun;
using store::RunState;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

std::vector<std::string> Texts(const std::vector<store::Entry>& entries) {
  std::vector<std::string> texts;
  for (const auto& entry : entries) texts.push_back(std::to_string(entry.sequence) + entry.data);
  return texts;
}

template <typename T>
std::vector<std::string> Ids(const store::Page<T>& page) {
  std::vector<std::string> ids;
  for (const T& item : page.items) ids.push_back(item.key.id);
  return ids;
}

Change Pause(const std::string& id) { return {.pause = Change::Pause{id, "approve?"}}; }

class StoreTest : public OnBoth {
 protected:
  BlockingStore Replica() { return {loop_, Open().store}; }
  // One whose leases have run out as soon as they are given.
  BlockingStore Lapsing() { return {loop_, Open(Duration::zero()).store}; }

  static Lease Start(BlockingStore& store, const NewRun& run) {
    return Must(store.Create(run)).lease.value();
  }

  // Makes 50 calls at once from five replicas that have not opened the database yet.
  template <typename T, typename Call>
  std::vector<absl::StatusOr<T>> Race(Call call) {
    constexpr size_t kCalls = 50;
    std::vector<Storage> replicas(5);
    for (Storage& replica : replicas) replica = Open();
    std::vector<absl::StatusOr<T>> results;
    std::vector<Pending> calls;
    for (size_t i = 0; i < kCalls; ++i) {
      calls.push_back(
          call(*replicas[i % 5].store, std::to_string(i), [&](absl::StatusOr<T> result) {
            results.push_back(std::move(result));
            if (results.size() == kCalls) loop_.Stop();
          }));
    }
    loop_.Run();
    std::ranges::stable_partition(results, [](const auto& result) { return result.ok(); });
    return results;
  }
};
TENON_ON_BOTH(StoreTest);

TEST_P(StoreTest, AnotherProcessReadsTheRunAndItsJournal) {
  BlockingStore store = Replica();
  const Lease lease = Start(store, {.key = {"t", "r"}, .agent_id = "support", .header = "head"});
  Must(store.Commit(lease, {.journal = {{1, "a"}, {4, ""}}}));
  Must(store.Commit(lease, {.journal = {{5, "c"}}, .outcome = "done"}));

  const store::LoadedRun loaded = Must(Replica().LoadRun({"t", "r"}));
  EXPECT_EQ(loaded.header, "head");
  EXPECT_THAT(Texts(loaded.journal), ElementsAre("1a", "4", "5c"));
  EXPECT_EQ(loaded.run.state, RunState::kFinished);
  EXPECT_EQ(loaded.run.outcome, "done");
  EXPECT_EQ(loaded.run.agent_id, "support");
  EXPECT_EQ(loaded.run.last_sequence, 5);
  EXPECT_LT(abs(std::chrono::system_clock::now() - loaded.run.created), std::chrono::minutes(5));
  EXPECT_THAT(Texts(Must(store.LoadRun({"t", "r"}, 4)).journal), ElementsAre("5c"));
  EXPECT_THAT(store.Commit(lease, {.outcome = "again"}), FailsWith(Code::kAborted, "lease"));
}

TEST_P(StoreTest, NamesAndPayloadsAreKeptByteForByte) {
  BlockingStore store = Replica();
  const std::string odd = "a\0'; DROP TABLE tenon_runs; -- $1 {now} \\x \xff"s;
  std::string large(size_t{6} << 20, '\0');
  large.back() = 'z';
  Start(store, {.key = {odd, odd},
                .request_id = odd,
                .session_id = odd,
                .header = large,
                .change = {.messages = {odd, large}}});
  EXPECT_TRUE(Must(store.LoadRun({odd, odd})).header == large);
  EXPECT_THAT(Ids(Must(store.ListConversations(odd))), ElementsAre(odd));
  EXPECT_THAT(store.GetRun({"a", odd}), FailsWith(Code::kNotFound, "no run"));

  const auto first = Must(store.GetConversation({odd, odd})).messages;
  EXPECT_THAT(Texts(first.items), ElementsAre("1" + odd)) << "a page is limited in bytes";
  EXPECT_THAT(Must(store.GetConversation({odd, odd}, {0, first.next_token})).messages.items,
              SizeIs(1));
  EXPECT_THAT(store.Create({.key = {"t", "r"}, .session_id = std::string(513, 's')}),
              FailsWith(Code::kInvalidArgument, "the limit is 512"));
}

TEST_P(StoreTest, RacingRepeatsOfARequestGetOneRun) {
  const auto results = Race<Created>([&](Store& store, const std::string& id, auto done) {
    return store.Create(
        loop_, {.key = {"t", id}, .request_id = "q", .fingerprint = "f", .session_id = "s"}, done);
  });
  std::set<std::string> ids;
  int leases = 0;
  for (const auto& result : results) {
    ids.insert(Must(result).run.key.id);
    leases += int{result->lease.has_value()};
  }
  EXPECT_THAT(ids, SizeIs(1));
  EXPECT_EQ(leases, 1);
  EXPECT_THAT(Replica().Create({.key = {"t", "x"}, .request_id = "q", .fingerprint = "other"}),
              FailsWith(Code::kAlreadyExists, "different request"));
}

TEST_P(StoreTest, ARepeatedCommitIsAppliedOnceAndABadOneNotAtAll) {
  BlockingStore store = Replica();
  const Lease lease = Start(store, {.key = {"t", "r"}, .session_id = "s"});
  const Change step{.journal = {{1, "a"}}, .messages = {"m"}};
  Must(store.Commit(lease, step));
  Must(store.Commit(lease, step));
  EXPECT_THAT(store.Commit(lease, {.journal = {{1, "other"}}}),
              FailsWith(Code::kInvalidArgument, "reached sequence 1"));
  EXPECT_THAT(store.Commit(lease, {.journal = {{2, "b"}},
                                   .messages = {"lost"},
                                   .compaction = Change::Compaction{9, ""}}),
              FailsWith(Code::kInvalidArgument, "summary"));
  const Change last{.messages = {"n"}, .outcome = "done"};
  Must(store.Commit(lease, last));
  Must(store.Commit(lease, last));
  EXPECT_THAT(Texts(Must(store.LoadRun({"t", "r"})).journal), ElementsAre("1a"));
  EXPECT_THAT(Texts(Must(store.LoadWindow({"t", "s"})).messages), ElementsAre("1m", "2n"));
}

TEST_P(StoreTest, DroppedWritesStillHappenInOrder) {
  {
    const Storage storage = Open();
    for (int i = 0; i < 100; ++i) {
      const std::string id = std::to_string(i);
      storage.store->Create(
          loop_, {.key = {"t", id}, .session_id = "s", .change = {.messages = {id}, .outcome = ""}},
          [](auto) { FAIL(); });
    }
  }
  const store::Window window = Must(Replica().LoadWindow({"t", "s"}));
  ASSERT_THAT(window.messages, SizeIs(100));
  for (const auto& [sequence, data] : window.messages)
    EXPECT_EQ(data, std::to_string(sequence - 1));
}

TEST_P(StoreTest, ALapsedDurableRunGoesToOneReplicaAndFencesItsOwnerOut) {
  BlockingStore dead = Lapsing();
  BlockingStore live = Replica();
  const Lease old = Start(dead, {.key = {"t", "r"}, .session_id = "s", .durable = true});
  Start(dead, {.key = {"t", "plain"}});
  const Lease kept = Start(live, {.key = {"t", "kept"}, .durable = true});
  EXPECT_THAT(live.Create({.key = {"t", "next"}, .session_id = "s"}),
              FailsWith(Code::kFailedPrecondition, "in use"));

  std::vector<Lease> taken;
  for (const auto& result : Race<std::vector<Lease>>(
           [&](Store& store, auto, auto done) { return store.TakeOver(loop_, 10, done); })) {
    for (const Lease& lease : Must(result)) taken.push_back(lease);
  }
  ASSERT_THAT(taken, SizeIs(1));
  EXPECT_EQ(taken[0].run.id, "r");
  EXPECT_THAT(dead.Commit(old, {.messages = {"stale"}}), FailsWith(Code::kAborted, "lease"));
  EXPECT_THAT(Must(dead.Renew({old})).lost, SizeIs(1));
  EXPECT_THAT(Must(live.Renew({kept})).lost, IsEmpty());
  Must(live.Commit(taken[0], {.messages = {"fresh"}}));
  EXPECT_THAT(Texts(Must(live.LoadWindow({"t", "s"})).messages), ElementsAre("1fresh"));
  EXPECT_EQ(Must(live.GetRun({"t", "plain"})).state, RunState::kAbandoned);
}

TEST_P(StoreTest, RenewalKeepsALeaseAndReleaseHandsItOver) {
  BlockingStore store = Replica();
  BlockingStore other = Replica();
  const Lease renewed = Start(store, {.key = {"t", "renewed"}, .durable = true});
  Start(store, {.key = {"t", "forgotten"}, .durable = true});
  database_->Connect()->Query("UPDATE tenon_runs SET lease_expires = 0");
  Must(store.Renew({renewed}));
  EXPECT_EQ(Must(other.TakeOver()).at(0).run.id, "forgotten");
  EXPECT_THAT(Must(other.TakeOver()), IsEmpty());

  Must(store.Commit(renewed, {.release = true}));
  EXPECT_THAT(Must(store.Renew({renewed})).lost, SizeIs(1));
  EXPECT_EQ(Must(other.TakeOver()).at(0).run.id, "renewed");
}

TEST_P(StoreTest, CancellingFlagsARunningRunAndEndsAPausedOne) {
  BlockingStore store = Replica();
  const Lease lease = Start(store, {.key = {"t", "running"}});
  EXPECT_EQ(Must(Replica().Cancel({"t", "running"})).state, RunState::kRunning);
  EXPECT_THAT(Must(store.Renew({lease})).cancelled, SizeIs(1));
  EXPECT_TRUE(Must(store.Commit(lease, {.outcome = "own"})));
  EXPECT_EQ(Must(store.Cancel({"t", "running"})).outcome, "own");

  Start(store, {.key = {"t", "paused"}, .session_id = "s", .change = Pause("i")});
  EXPECT_EQ(Must(store.Cancel({"t", "paused"})).outcome, "cancelled");
  EXPECT_THAT(store.Claim({"t", "i"}, {1, ""}), FailsWith(Code::kFailedPrecondition, "cancelled"));
  EXPECT_THAT(Must(store.ListInteractions("t")).items, IsEmpty());
  EXPECT_THAT(store.Create({.key = {"t", "next"}, .session_id = "s"}), Succeeds());
}

TEST_P(StoreTest, OneOfFiftyClaimsWins) {
  BlockingStore store = Replica();
  const Lease first = Start(store, {.key = {"t", "r"}, .agent_id = "support"});
  Must(store.Commit(first, Pause("i")));
  const store::Interaction waiting = Must(store.GetInteraction({"t", "i"}));
  EXPECT_TRUE(waiting.pending);
  EXPECT_EQ(waiting.run_id + waiting.agent_id + waiting.data, "rsupportapprove?");
  EXPECT_EQ(Must(store.GetRun({"t", "r"})).interaction_id, "i");

  const auto results = Race<Lease>([&](Store& replica, auto, auto done) {
    return replica.Claim(loop_, {"t", "i"}, {1, "yes"}, true, done);
  });
  for (const auto& loser : std::span(results).subspan(1)) {
    EXPECT_THAT(loser, FailsWith(Code::kFailedPrecondition, "already resumed"));
  }
  EXPECT_THAT(store.Commit(first, {.outcome = ""}), FailsWith(Code::kAborted, "lease"));
  const store::LoadedRun loaded = Must(store.LoadRun({"t", "r"}));
  EXPECT_THAT(Texts(loaded.journal), ElementsAre("1yes"));
  EXPECT_TRUE(loaded.run.durable);

  Must(store.Commit(Must(results[0]), Pause("j")));
  EXPECT_THAT(store.Claim({"t", "i"}, {2, ""}), FailsWith(Code::kFailedPrecondition, "resumed"))
      << "an old approval must not settle a later pause";
  EXPECT_THAT(Ids(Must(store.ListInteractions("t"))), ElementsAre("j"));
}

TEST_P(StoreTest, OneRunAtATimeHoldsAConversation) {
  const auto results = Race<Created>([&](Store& store, const std::string& id, auto done) {
    return store.Create(loop_, {.key = {"t", id}, .session_id = "s"}, done);
  });
  const Lease lease = Must(results[0]).lease.value();
  for (const auto& loser : std::span(results).subspan(1)) {
    EXPECT_THAT(loser, FailsWith(Code::kFailedPrecondition, "run \"" + lease.run.id + "\""));
  }
  BlockingStore store = Lapsing();
  Must(store.Commit(lease, Pause("i")));
  const NewRun next{.key = {"t", "next"}, .session_id = "s"};
  EXPECT_THAT(store.Create(next), FailsWith(Code::kFailedPrecondition, "interaction \"i\""));
  EXPECT_THAT(store.DeleteConversation({"t", "s"}), FailsWith(Code::kFailedPrecondition, "in use"));

  const Lease lapsed = Must(store.Claim({"t", "i"}, {1, ""}));
  EXPECT_THAT(store.Create(next), Succeeds());
  EXPECT_THAT(store.Commit(lapsed, {.messages = {"late"}}), FailsWith(Code::kAborted, "lease"));
}

TEST_P(StoreTest, CompactionShortensTheWindowAndKeepsTheTranscript) {
  BlockingStore store = Replica();
  Start(store, {.key = {"t", "1"},
                .session_id = "s",
                .change = {.messages = {"a", "b", "c"},
                           .compaction = Change::Compaction{2, "ab"},
                           .outcome = ""}});
  const Created second = Must(store.Create({.key = {"t", "2"}, .session_id = "s"}));
  EXPECT_EQ(second.window.summary, "ab");
  EXPECT_THAT(Texts(second.window.messages), ElementsAre("3c"));
  Must(store.Commit(*second.lease, {.messages = {"d"}, .outcome = ""}));

  const store::Transcript page = Must(store.GetConversation({"t", "s"}, {3}));
  EXPECT_EQ(page.conversation.message_count, 4);
  EXPECT_THAT(Texts(page.messages.items), ElementsAre("1a", "2b", "3c"));
  const auto rest = Must(store.GetConversation({"t", "s"}, {3, page.messages.next_token})).messages;
  EXPECT_THAT(Texts(rest.items), ElementsAre("4d"));
  EXPECT_EQ(rest.next_token, "");

  EXPECT_TRUE(Must(store.DeleteConversation({"t", "s"})));
  EXPECT_FALSE(Must(store.DeleteConversation({"t", "s"})));
  EXPECT_THAT(store.GetRun({"t", "1"}), FailsWith(Code::kNotFound, ""));
  const auto db = database_->Connect();
  EXPECT_FALSE(db->One("SELECT 1 FROM tenon_messages UNION SELECT 1 FROM tenon_journal"));
  EXPECT_TRUE(db->status().ok());
}

TEST_P(StoreTest, RunsAreListedNewestFirstByFilter) {
  BlockingStore store = Replica();
  Start(store, {.key = {"t", "1"}, .agent_id = "a", .session_id = "s", .change = {.outcome = ""}});
  Start(store, {.key = {"t", "2"}, .agent_id = "b"});
  Start(store, {.key = {"t", "3"}, .agent_id = "a", .change = Pause("i")});
  const auto page = Must(store.ListRuns({"t"}, {2}));
  EXPECT_THAT(Ids(page), ElementsAre("3", "2"));
  EXPECT_THAT(Ids(Must(store.ListRuns({"t"}, {2, page.next_token}))), ElementsAre("1"));
  EXPECT_THAT(Ids(Must(store.ListRuns({"t", "a"}))), ElementsAre("3", "1"));
  EXPECT_THAT(Ids(Must(store.ListRuns({"t", "", "s"}))), ElementsAre("1"));
  EXPECT_THAT(Ids(Must(store.ListRuns({"t", "", "", RunState::kRunning}))), ElementsAre("2"));
  EXPECT_THAT(store.ListRuns({"t"}, {2, "x"}), FailsWith(Code::kInvalidArgument, "token"));
}

TEST_P(StoreTest, TenantsAreApart) {
  BlockingStore store = Replica();
  NewRun run{.key = {"t", "r"}, .request_id = "q", .session_id = "s", .change = Pause("i")};
  run.change.messages = {"secret"};
  Start(store, run);
  for (const std::string& other : {""s, "T"s, "t "s, "t\0"s, "%"s}) {
    EXPECT_THAT(store.LoadRun({other, "r"}), FailsWith(Code::kNotFound, ""));
    EXPECT_THAT(store.Cancel({other, "r"}), FailsWith(Code::kNotFound, ""));
    EXPECT_THAT(store.GetInteraction({other, "i"}), FailsWith(Code::kNotFound, ""));
    EXPECT_THAT(store.Claim({other, "i"}, {1, ""}), FailsWith(Code::kNotFound, ""));
    EXPECT_THAT(store.GetConversation({other, "s"}), FailsWith(Code::kNotFound, ""));
    EXPECT_FALSE(Must(store.DeleteConversation({other, "s"})));
    EXPECT_THAT(Must(store.ListRuns({other})).items, IsEmpty());
    EXPECT_THAT(Must(store.ListInteractions(other)).items, IsEmpty());
    EXPECT_THAT(Must(store.ListConversations(other)).items, IsEmpty());
    run.key.tenant = other;
    const Created own = Must(store.Create(run));
    EXPECT_TRUE(own.lease.has_value());
    EXPECT_THAT(own.window.messages, IsEmpty());
  }
  EXPECT_THAT(store.Claim({"t", "i"}, {1, ""}), Succeeds());
}

TEST_P(StoreTest, SweepRemovesOnlyWhatIsOldAndUnused) {
  BlockingStore store = Replica();
  Start(store,
        {.key = {"t", "done"}, .session_id = "idle", .change = {.messages = {"m"}, .outcome = ""}});
  NewRun paused{.key = {"t", "paused"}, .session_id = "held", .change = Pause("i")};
  paused.change.messages = {"m"};
  Start(store, paused);
  Start(store, {.key = {"t", "running"}});

  const Duration hour = std::chrono::hours(1);
  const Duration none = Duration::zero();
  EXPECT_EQ(Must(store.Sweep({})), 0);
  EXPECT_EQ(Must(store.Sweep({hour, hour, hour})), 0);
  EXPECT_EQ(Must(store.Sweep({none, none})), 2);
  EXPECT_THAT(Ids(Must(store.ListRuns({"t"}))), ElementsAre("running", "paused"));
  EXPECT_THAT(Ids(Must(store.ListConversations("t"))), ElementsAre("held"));

  EXPECT_EQ(Must(store.Sweep({.pending_interactions = none})), 1);
  EXPECT_THAT(store.Claim({"t", "i"}, {1, ""}), FailsWith(Code::kFailedPrecondition, "expired"));
  EXPECT_EQ(Must(store.GetRun({"t", "paused"})).state, RunState::kAbandoned);
}

}  // namespace
}  // namespace tenon::testing
