#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "absl/cleanup/cleanup.h"
#include "tests/daemon/store/blocking_store.h"
#include "tests/daemon/store/on_both.h"

namespace tenon::testing {
namespace {

namespace fs = std::filesystem;
using Code = absl::StatusCode;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::SizeIs;

std::string Contents(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file).rdbuf();
  return bytes.str();
}

class FaultTest : public OnBoth {
 protected:
  // SQLite meets a real limit on file size. PostgreSQL is made to raise its own error.
  void FillDisk(bool full) {
    if (sqlite()) {
      std::signal(SIGXFSZ, SIG_IGN);
      rlimit limit{};
      getrlimit(RLIMIT_FSIZE, &limit);
      limit.rlim_cur = full ? 1 << 20 : limit.rlim_max;
      setrlimit(RLIMIT_FSIZE, &limit);
      return;
    }
    const auto db = database_->Connect();
    if (full) {
      db->Query(
          "CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS"
          " 'BEGIN RAISE disk_full USING MESSAGE = ''the disk is full''; END'");
      db->Query("CREATE TRIGGER fill BEFORE INSERT ON tenon_journal EXECUTE FUNCTION fill()");
    } else {
      db->Query("DROP FUNCTION fill CASCADE");
    }
  }
};
TENON_ON_BOTH(FaultTest);

TEST_P(FaultTest, AFullDiskRefusesTheWriteAndLosesNothing) {
  BlockingStore store(loop_, Open().store);
  const auto lease = *Must(store.Create({.key = {"t", "r"}, .change = {{{1, "kept"}}}})).lease;
  const store::Change large{.journal = {{2, std::string(size_t{2} << 20, 'x')}}};
  {
    FillDisk(true);
    const absl::Cleanup empty = [&] { FillDisk(false); };
    const auto refused = store.Commit(lease, large);
    EXPECT_THAT(refused, FailsWith(Code::kUnavailable, "full"));
    EXPECT_THAT(Must(store.LoadRun({"t", "r"})).journal, SizeIs(1));
  }
  Must(store.Commit(lease, large));
  EXPECT_THAT(Must(store.LoadRun({"t", "r"})).journal, SizeIs(2));
}

TEST_P(FaultTest, ALockRefusesWritesWhileReadsAndTheLoopGoOn) {
  BlockingStore patient(loop_, Open().store);
  const auto lease = *Must(patient.Create({.key = {"t", "r"}})).lease;
  const auto other = database_->Connect();
  other->Begin(sql::Access::kWrite);
  other->Query("UPDATE tenon_runs SET updated = 0");

  BlockingStore hasty(loop_, Open(std::chrono::hours(1), std::chrono::milliseconds(50)).store);
  EXPECT_THAT(hasty.Commit(lease, {.outcome = "no"}), FailsWith(Code::kUnavailable, "is locked"));
  EXPECT_EQ(Must(patient.GetRun({"t", "r"})).state, store::RunState::kRunning);
  const Pending unlock =
      loop_.After(std::chrono::milliseconds(20), [&] { other->Query("COMMIT"); });
  EXPECT_THAT(patient.Commit(lease, {.outcome = "yes"}), Succeeds());
}

TEST_P(FaultTest, ANewerVersionIsRefusedUntouched) {
  const auto db = database_->Connect();
  db->Query("CREATE TABLE tenon_schema (version BIGINT)");
  db->Query("INSERT INTO tenon_schema VALUES (999)");
  const auto snapshot = [&] {
    return sqlite() ? Contents(database_->file())
                    : std::to_string(db->One("SELECT count(*) FROM pg_class").Int(0));
  };
  const std::string before = snapshot();
  BlockingStore store(loop_, Open().store);
  EXPECT_THAT(store.Create({.key = {"t", "r"}}), FailsWith(Code::kFailedPrecondition, "999"));
  EXPECT_THAT(store.GetRun({"t", "r"}), FailsWith(Code::kFailedPrecondition, "newer Tenon"));
  EXPECT_TRUE(snapshot() == before);
}

TEST_P(FaultTest, AnOlderVersionIsMigratedWithItsData) {
  Must(BlockingStore(loop_, Open().store).Create({.key = {"t", "r"}, .header = "old"}));
  const auto db = database_->Connect();
  for (const char* table :
       {"changes", "vectors", "word_instances", "words", "chunks", "documents", "shelves"}) {
    db->Query(std::string("DROP TABLE IF EXISTS tenon_") + table);
  }
  db->Query("UPDATE tenon_schema SET version = 1");
  EXPECT_EQ(Must(BlockingStore(loop_, Open().store).LoadRun({"t", "r"})).header, "old");
  EXPECT_TRUE(db->One("SELECT count(*) FROM tenon_documents")) << db->status();
}

TEST(PostgresTest, ARestartLosesNothingAndNeedsNoReopening) {
  const auto database = TestDatabase::Make(sql::Dialect::kPostgres);
  TENON_SKIP_WITHOUT(database != nullptr, "PostgreSQL");
  Loop loop;
  BlockingStore store(loop, Must(OpenStore(database->url(), "/")).store);
  const auto lease = *Must(store.Create({.key = {"t", "r"}, .change = {{{1, "kept"}}}})).lease;
  Must(store.GetRun({"t", "r"}));

  PostgresServer::Get().Crash();
  const auto refused = store.Commit(lease, {.journal = {{2, "later"}}});
  EXPECT_THAT(refused, FailsWith(Code::kUnavailable, "cannot be reached"));
  EXPECT_THAT(refused.status().ToString(), Not(HasSubstr("hunter2")));
  PostgresServer::Get().Start();
  Must(store.Commit(lease, {.journal = {{2, "later"}}}));
  EXPECT_THAT(Must(store.LoadRun({"t", "r"})).journal, SizeIs(2));
}

TEST(SqliteTest, TheDefaultFileAppearsOnFirstUseForItsOwnerAlone) {
  const TemporaryFolder home;
  setenv("XDG_STATE_HOME", home.path().c_str(), 1);
  Loop loop;
  BlockingStore store(loop, Must(OpenStore("", "/")).store);
  Must(store.TakeOver());
  Must(store.Sweep({Duration::zero()}));
  EXPECT_TRUE(fs::is_empty(home.path()));

  Must(store.Create({.key = {"t", "r"}}));
  EXPECT_EQ(fs::status(home.path() / "tenon").permissions(), fs::perms::owner_all);
  for (const char* name : {"state.db", "state.db-wal", "state.db-shm"}) {
    EXPECT_EQ(fs::status(home.path() / "tenon" / name).permissions(), fs::perms{0600}) << name;
  }
}

TEST(SqliteTest, AnExistingFileIsMadePrivateButAForeignOneIsLeftAlone) {
  const TemporaryFolder folder;
  std::ofstream(folder.path() / "empty.db") << "";
  std::ofstream(folder.path() / "notes.txt") << "not a database";
  fs::permissions(folder.path() / "empty.db", fs::perms{0644});
  Loop loop;
  const auto create = [&](const char* url) {
    return BlockingStore(loop, Must(OpenStore(url, folder.path())).store).Create({{"t", "r"}});
  };
  Must(create("sqlite:empty.db"));
  EXPECT_EQ(fs::status(folder.path() / "empty.db").permissions(), fs::perms{0600});
  EXPECT_THAT(create("sqlite:notes.txt"), FailsWith(Code::kFailedPrecondition, "not an SQLite"));
  EXPECT_EQ(Contents(folder.path() / "notes.txt"), "not a database");
  EXPECT_THAT(create("sqlite:notes.txt/x.db"), FailsWith(Code::kUnavailable, "Not a directory"));
}

TEST(UrlTest, ABadUrlIsRefusedWithoutBeingQuoted) {
  for (const char* url :
       {"mysql://u:hunter2@h/db", "hunter2.db", "sqlite:", "sqlite::memory:", "sqlite:///a.db",
        "postgresql://u:hunter2%zz@h/db", "postgresql://u:a@hunter2@h/db",
        "postgresql://u:hunter2/a@h/db", "postgresql://u:hunter2@h/db?no_such=1"}) {
    const auto storage = OpenStore(url, "/");
    EXPECT_EQ(storage.status().code(), Code::kInvalidArgument) << url;
    EXPECT_THAT(storage.status().ToString(), Not(HasSubstr("hunter2")));
  }
  EXPECT_THAT(OpenStore("postgres://u:p%40@localhost:1/db?application_name=a@b", "/"), Succeeds());
}

}  // namespace
}  // namespace tenon::testing
