#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>

#include "daemon/store/connection.h"
#include "providers/io/loop.h"

namespace tenon::testing {

// Removed with the object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// The one server of a test program, started by tests/support/postgres.sh on first use.
class PostgresServer {
 public:
  static PostgresServer& Get();
  ~PostgresServer() { Crash(); }

  bool available() const { return greeting_.starts_with("ready"); }
  bool has_pgvector() const { return greeting_.starts_with("ready with pgvector"); }
  // Creates an empty database and gives its URL.
  std::string NewDatabase();
  void Start();
  // Stops it with no checkpoint, so that it must recover from its log.
  void Crash();

 private:
  PostgresServer() { Start(); }
  std::string Url(const std::string& database) const;

  TemporaryFolder folder_;
  FILE* script_ = nullptr;
  int script_input_ = -1;
  std::string greeting_;
  int databases_ = 0;
};

// An empty database of either kind.
class TestDatabase {
 public:
  // Missing if PostgreSQL is not installed.
  static std::unique_ptr<TestDatabase> Make(sql::Dialect dialect);

  const std::string& url() const { return url_; }
  std::string file() const { return folder_.path() / "state/state.db"; }
  // A connection as another program would have.
  std::unique_ptr<sql::Connection> Connect() const;

 private:
  TemporaryFolder folder_;
  std::string url_;
};

// The value, or an exception that fails the test with the status.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

// Calls an asynchronous method and runs the loop until its result arrives.
template <typename T, typename Start>
absl::StatusOr<T> Await(Loop& loop, Start start) {
  absl::StatusOr<T> result;
  const Pending pending = start([&](absl::StatusOr<T> given) {
    result = std::move(given);
    loop.Stop();
  });
  loop.Run();
  return result;
}

}  // namespace tenon::testing
