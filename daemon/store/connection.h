#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/base/time.h"

namespace tenon::sql {

// Strings are bound as bytes, so that no encoding, collation or NUL can change them.
using Parameter = std::variant<int64_t, std::string_view>;
using Parameters = std::initializer_list<Parameter>;

// One row of a result. A NULL, and any column of a missing row, reads as zero or empty.
class Row {
 public:
  struct Cell {
    int64_t number = 0;
    std::string bytes;
  };

  Row() = default;
  explicit Row(std::vector<Cell> cells) : cells_(std::move(cells)) {}

  explicit operator bool() const { return !cells_.empty(); }
  int64_t Int(size_t column) const { return column < cells_.size() ? cells_[column].number : 0; }
  size_t bytes() const {
    size_t total = 0;
    for (const Cell& cell : cells_) total += cell.bytes.size();
    return total;
  }
  // Moves the bytes out.
  std::string Take(size_t column) {
    return column < cells_.size() ? std::move(cells_[column].bytes) : std::string();
  }

 private:
  std::vector<Cell> cells_;
};

enum class Access : uint8_t { kRead, kWrite };
enum class Dialect : uint8_t { kSqlite, kPostgres };

// A connection to either database, for one thread.
//
// Statements are written once, in the SQL that both share, with parameters $1, $2... and these:
//   {now}          the database's time in milliseconds
//   {bytes}        the column type of strings
//   {serial}       an integer primary key that rises and is never reused
//   {skip_locked}  after a SELECT, takes its rows and passes over those that another writer has
//   {list($1)}     a subquery of the integers in a parameter made by List
//
// The first failure sticks: later statements do nothing and give no rows, so that a transaction
// can be written without a check after each. Database reports it and discards the connection.
class Connection {
 public:
  virtual ~Connection() = default;

  virtual Dialect dialect() const = 0;
  const absl::Status& status() const { return status_; }

  // Prepares each distinct `sql` once.
  virtual std::vector<Row> Query(std::string_view sql, Parameters parameters = {}) = 0;
  Row One(std::string_view sql, Parameters parameters = {}) {
    std::vector<Row> rows = Query(sql, parameters);
    return rows.empty() ? Row() : std::move(rows.front());
  }
  // May wait to be sent with the next Query, which saves a round trip.
  virtual void Execute(std::string_view sql, Parameters parameters = {}) { Query(sql, parameters); }

  // A read sees one snapshot. A write sees the latest rows, and locks those that it changes.
  virtual void Begin(Access access) = 0;

  // False if the server has hung up since the last transaction.
  virtual bool Alive() { return true; }
  // Makes the settings that alter the database, which must wait until its version is accepted.
  virtual void Adopt() {}

 protected:
  void Fail(absl::Status status) { status_.Update(std::move(status)); }

 private:
  absl::Status status_;
};

// The parameter of {list(...)}.
std::string List(std::span<const int64_t> numbers);

// Where a database is. Safe to share between threads.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual Dialect dialect() const = 0;
  // False if connecting would create the database.
  virtual bool Exists() const { return true; }
  // A failure may also be in the status of the connection.
  virtual absl::StatusOr<std::unique_ptr<Connection>> Connect(Duration patience) const = 0;
};

std::unique_ptr<Backend> SqliteBackend(std::string absolute_path);
absl::StatusOr<std::unique_ptr<Backend>> PostgresBackend(std::string url);

}  // namespace tenon::sql
