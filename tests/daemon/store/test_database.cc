#include "tests/daemon/store/test_database.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "absl/strings/str_cat.h"

namespace tenon::testing {
namespace {

constexpr Duration kPatience = std::chrono::seconds(30);

}  // namespace

TemporaryFolder::TemporaryFolder() {
  // Not TMPDIR: a socket's path must be short, and PostgreSQL's user must be able to reach it.
  std::string pattern = "/tmp/tenon-XXXXXX";
  path_ = mkdtemp(pattern.data());
}

TemporaryFolder::~TemporaryFolder() { std::filesystem::remove_all(path_); }

PostgresServer& PostgresServer::Get() {
  static PostgresServer server;
  return server;
}

void PostgresServer::Start() {
  std::array<int, 2> input{};
  if (pipe(input.data()) != 0) std::abort();
  script_input_ = input[1];
  fcntl(script_input_, F_SETFD, FD_CLOEXEC);
  script_ = popen(absl::StrCat("tests/support/postgres.sh serve ", folder_.path().string(),
                               " </dev/fd/", input[0])
                      .c_str(),
                  "re");
  close(input[0]);
  std::array<char, 64> line{};
  if (fgets(line.data(), line.size(), script_) == nullptr) {
    std::fprintf(stderr, "PostgreSQL did not start: see %s\n", folder_.path().c_str());
    std::abort();
  }
  greeting_ = line.data();
}

void PostgresServer::Crash() {
  if (script_ == nullptr) return;
  close(script_input_);
  pclose(std::exchange(script_, nullptr));
}

std::string PostgresServer::Url(const std::string& database) const {
  return absl::StrCat("postgresql://tenon:hunter2@/", database, "?host=", folder_.path().string());
}

std::string PostgresServer::NewDatabase() {
  const std::string name = absl::StrCat("test", ++databases_);
  const auto admin = *(*sql::PostgresBackend(Url("postgres")))->Connect(kPatience);
  admin->Query("CREATE DATABASE " + name);
  return Url(name);
}

std::unique_ptr<TestDatabase> TestDatabase::Make(sql::Dialect dialect) {
  auto database = std::make_unique<TestDatabase>();
  if (dialect == sql::Dialect::kSqlite) {
    database->url_ = "sqlite:" + database->file();
  } else if (PostgresServer::Get().available()) {
    database->url_ = PostgresServer::Get().NewDatabase();
  } else {
    return nullptr;
  }
  return database;
}

std::unique_ptr<sql::Connection> TestDatabase::Connect() const {
  const auto backend =
      url_.starts_with("sqlite:") ? sql::SqliteBackend(file()) : *sql::PostgresBackend(url_);
  return *backend->Connect(kPatience);
}

}  // namespace tenon::testing
