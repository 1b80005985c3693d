#include "daemon/store/open.h"

#include <cstdlib>

#include "daemon/store/sql_store.h"
#include "runtime/base/status.h"

namespace tenon {
namespace {

namespace fs = std::filesystem;

// The XDG specification has a relative path ignored.
fs::path FolderFrom(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && value[0] == '/' ? value : "";
}

// Stands in where there is no home to keep a store in: runs without state must still work.
class Homeless final : public sql::Backend {
 public:
  sql::Dialect dialect() const override { return sql::Dialect::kSqlite; }
  bool Exists() const override { return false; }
  absl::StatusOr<std::unique_ptr<sql::Connection>> Connect(Duration) const override {
    return absl::FailedPreconditionError(
        "there is no place for the store: set `store` in the config file, or XDG_STATE_HOME");
  }
};

std::unique_ptr<sql::Backend> DefaultBackend() {
  if (const fs::path state = FolderFrom("XDG_STATE_HOME"); !state.empty()) {
    return sql::SqliteBackend(state / "tenon/state.db");
  }
  if (const fs::path home = FolderFrom("HOME"); !home.empty()) {
    return sql::SqliteBackend(home / ".local/state/tenon/state.db");
  }
  return std::make_unique<Homeless>();
}

absl::StatusOr<std::unique_ptr<sql::Backend>> SqliteAt(std::string_view path,
                                                       const fs::path& base) {
  // SQLAlchemy reads sqlite:///a as a relative path, and others as an absolute one.
  if (path.starts_with("//")) {
    return InvalidArgument("write sqlite:relative/path or sqlite:/absolute/path, without //");
  }
  if (path == ":memory:") return InvalidArgument("an SQLite store must be a file, not :memory:");
  if (path.empty() || path.ends_with('/')) {
    return InvalidArgument("sqlite: needs the path of a file, as in sqlite:state.db");
  }
  const fs::path home = FolderFrom("HOME");
  const fs::path file =
      path.starts_with("~/") && !home.empty() ? home / path.substr(2) : base / path;
  std::error_code error;
  const fs::path absolute = fs::absolute(file, error);
  if (error) return InvalidArgument("cannot resolve the store's path: ", error.message());
  return sql::SqliteBackend(absolute);
}

absl::StatusOr<std::unique_ptr<sql::Backend>> BackendFor(std::string_view url,
                                                         const fs::path& base) {
  constexpr std::string_view kSqlite = "sqlite:";
  if (url.empty()) return DefaultBackend();
  if (url.find('\0') != std::string_view::npos) return InvalidArgument("the URL has a NUL byte");
  if (url.starts_with(kSqlite)) return SqliteAt(url.substr(kSqlite.size()), base);
  if (url.starts_with("postgresql://") || url.starts_with("postgres://")) {
    return sql::PostgresBackend(std::string(url));
  }
  return InvalidArgument("a store is sqlite:PATH or a postgresql:// URL");
}

}  // namespace

absl::StatusOr<Storage> OpenStore(std::string_view url, const fs::path& base,
                                  const StoreOptions& options) {
  TENON_ASSIGN_OR_RETURN(auto backend, BackendFor(url, base));
  auto database = std::make_shared<sql::Database>(std::move(backend), options.patience);
  return Storage{MakeSqlStore(database, options.lease_time), database};
}

}  // namespace tenon
