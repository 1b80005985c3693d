#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <mutex>
#include <system_error>
#include <thread>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "daemon/store/connection.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon::sql {
namespace {

namespace fs = std::filesystem;

std::string Translate(std::string_view sql) {
  return absl::StrReplaceAll(
      Absl(sql), {{"$", "?"},
                  {"{now}", "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)"},
                  {"{bytes}", "BLOB"},
                  {"{serial}", "INTEGER PRIMARY KEY AUTOINCREMENT"},
                  {"{skip_locked}", ""},
                  {"{list(", "(SELECT value FROM json_each(CAST("},
                  {")}", " AS TEXT)))"}});
}

// Creates the file and its folders for their owner alone. SQLite gives the file's mode to the -wal
// and -shm files. Returns an errno.
int CreatePrivately(const fs::path& path) {
  // Closing a descriptor drops the process's locks on the file, so no connection may have it yet.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  fs::path folder;
  for (const fs::path& part : path.parent_path()) mkdir((folder /= part).c_str(), S_IRWXU);
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return errno == EEXIST ? 0 : errno;
  close(file);
  return 0;
}

class SqliteConnection final : public Connection {
 public:
  SqliteConnection(std::string path, Duration patience)
      : path_(std::move(path)), patience_(patience) {
    if (const int error = CreatePrivately(path_); error != 0) {
      Fail(Error(absl::StatusCode::kUnavailable,
                 "cannot be created: " + std::generic_category().message(error)));
      return;
    }
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (!Check(sqlite3_open_v2(path_.c_str(), &db_, flags, nullptr))) return;
    sqlite3_busy_handler(db_, &SqliteConnection::Wait, this);
    Execute("PRAGMA foreign_keys = ON");
    Execute("PRAGMA synchronous = FULL");
    Execute("PRAGMA temp_store = MEMORY");
    Execute("PRAGMA journal_size_limit = 67108864");
  }

  ~SqliteConnection() override {
    for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
    sqlite3_close(db_);
  }

  Dialect dialect() const override { return Dialect::kSqlite; }

  void Begin(Access access) override {
    Execute(access == Access::kWrite ? "BEGIN IMMEDIATE" : "BEGIN");
  }

  void Adopt() override {
    if (!status().ok()) return;
    // For a file that something else made, such as a restored backup.
    for (const char* suffix : {"", "-wal", "-shm"}) {
      std::error_code missing;
      fs::permissions(absl::StrCat(sqlite3_db_filename(db_, "main"), suffix),
                      fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                      missing);
    }
    // When two connections switch at once, SQLite fails one without asking the busy handler.
    const Instant deadline = std::chrono::steady_clock::now() + patience_;
    int code = SQLITE_OK;
    while ((code = sqlite3_exec(db_, "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr)) ==
               SQLITE_BUSY &&
           std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    Check(code);
  }

  std::vector<Row> Query(std::string_view sql, Parameters parameters) override {
    sqlite3_stmt* statement = status().ok() ? Prepare(sql) : nullptr;
    if (statement == nullptr) return {};
    int index = 0;
    for (const Parameter& parameter : parameters) {
      if (!Check(Bind(statement, ++index, parameter))) return {};
    }
    std::vector<Row> rows;
    int code = SQLITE_OK;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) rows.push_back(ReadRow(statement));
    if (code != SQLITE_DONE && !Check(code)) rows.clear();
    sqlite3_reset(statement);
    return rows;
  }

 private:
  // SQLite's own handler backs off to 100 ms, and so starves beside a busy writer.
  static int Wait(void* context, int tries) {
    auto& self = *static_cast<SqliteConnection*>(context);
    const Instant now = std::chrono::steady_clock::now();
    if (tries == 0) self.waiting_since_ = now;
    if (now - self.waiting_since_ >= self.patience_) return 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(tries < 20 ? 1 : 4));
    return 1;
  }

  sqlite3_stmt* Prepare(std::string_view sql) {
    sqlite3_stmt*& statement = statements_[Absl(sql)];
    if (statement == nullptr) {
      Check(sqlite3_prepare_v3(db_, Translate(sql).c_str(), -1, SQLITE_PREPARE_PERSISTENT,
                               &statement, nullptr));
    }
    return statement;
  }

  static int Bind(sqlite3_stmt* statement, int index, const Parameter& parameter) {
    if (const auto* number = std::get_if<int64_t>(&parameter)) {
      return sqlite3_bind_int64(statement, index, *number);
    }
    const auto bytes = std::get<std::string_view>(parameter);
    // A null pointer would bind NULL.
    if (bytes.empty()) return sqlite3_bind_zeroblob(statement, index, 0);
    return sqlite3_bind_blob64(statement, index, bytes.data(), bytes.size(), SQLITE_STATIC);
  }

  static Row ReadRow(sqlite3_stmt* statement) {
    std::vector<Row::Cell> cells(sqlite3_column_count(statement));
    int column = 0;
    for (Row::Cell& cell : cells) {
      if (sqlite3_column_type(statement, column) == SQLITE_INTEGER) {
        cell.number = sqlite3_column_int64(statement, column);
      } else if (const void* bytes = sqlite3_column_blob(statement, column)) {
        cell.bytes.assign(static_cast<const char*>(bytes), sqlite3_column_bytes(statement, column));
      }
      ++column;
    }
    return Row(std::move(cells));
  }

  absl::Status Error(absl::StatusCode code, const std::string& what) const {
    return {code, ToUtf8(absl::StrCat("the SQLite store ", path_, " ", what))};
  }

  bool Check(int code) {
    if (code != SQLITE_OK) Fail(Explain(code));
    return code == SQLITE_OK;
  }

  absl::Status Explain(int code) const {
    using Code = absl::StatusCode;
    const std::string message = sqlite3_errmsg(db_);
    switch (code) {
      case SQLITE_BUSY:
      case SQLITE_LOCKED:
      case SQLITE_PROTOCOL:
        return Error(Code::kUnavailable,
                     "is locked by another process; waited " + Describe(patience_));
      case SQLITE_FULL:
        return Error(Code::kUnavailable, "cannot grow: the disk is full");
      case SQLITE_IOERR:
        return Error(Code::kUnavailable,
                     "met a disk I/O error: the disk may be full, over its quota or failing");
      case SQLITE_CANTOPEN:
      case SQLITE_READONLY:
      case SQLITE_NOMEM:
        return Error(Code::kUnavailable, "cannot be used: " + message);
      case SQLITE_NOTADB:
        return Error(Code::kFailedPrecondition, "is not an SQLite database");
      case SQLITE_CORRUPT:
        return Error(Code::kDataLoss, "is damaged: " + message);
      default:
        return Error(Code::kInternal, "failed: " + message);
    }
  }

  const std::string path_;
  const Duration patience_;
  Instant waiting_since_;
  sqlite3* db_ = nullptr;
  absl::flat_hash_map<std::string, sqlite3_stmt*> statements_;
};

class Sqlite final : public Backend {
 public:
  explicit Sqlite(std::string path) : path_(std::move(path)) {}

  Dialect dialect() const override { return Dialect::kSqlite; }
  bool Exists() const override { return access(path_.c_str(), F_OK) == 0; }
  absl::StatusOr<std::unique_ptr<Connection>> Connect(Duration patience) const override {
    return std::make_unique<SqliteConnection>(path_, patience);
  }

 private:
  const std::string path_;
};

}  // namespace

std::unique_ptr<Backend> SqliteBackend(std::string absolute_path) {
  return std::make_unique<Sqlite>(std::move(absolute_path));
}

}  // namespace tenon::sql
