#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "daemon/store/connection.h"
#include "daemon/store/postgres_url.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon::sql {
namespace {

constexpr Oid kBytea = 17;
constexpr Oid kInt8 = 20;
constexpr Oid kInt4 = 23;
constexpr int kBinary = 1;
// A server that says nothing for this long is taken for dead.
constexpr std::chrono::milliseconds kSilence = std::chrono::seconds(60);

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

std::string Translate(std::string_view sql) {
  return absl::StrReplaceAll(
      Absl(sql), {{"{now}", "(date_part('epoch', statement_timestamp()) * 1000)::bigint"},
                  {"{bytes}", "BYTEA"},
                  {"{serial}", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"},
                  {"{skip_locked}", "FOR UPDATE SKIP LOCKED"},
                  {"{list(", "(SELECT unnest(translate(encode("},
                  {")}", ", 'escape'), '[]', '{}')::bigint[]))"}});
}

absl::Status Error(absl::StatusCode code, absl::string_view what, const char* detail) {
  std::string message = absl::StrCat("the PostgreSQL store ", what, ": ", detail);
  absl::RemoveExtraAsciiWhitespace(&message);
  return {code, ToUtf8(message)};
}

std::vector<Row> ReadRows(const PGresult* result) {
  std::vector<Row> rows;
  rows.reserve(PQntuples(result));
  for (int row = 0; row < PQntuples(result); ++row) {
    std::vector<Row::Cell> cells(PQnfields(result));
    for (int column = 0; column < PQnfields(result); ++column) {
      const std::string_view bytes(PQgetvalue(result, row, column),
                                   PQgetlength(result, row, column));
      const Oid type = PQftype(result, column);
      if (type != kInt8 && type != kInt4) {
        cells[column].bytes = bytes;
        continue;
      }
      uint64_t bits = 0;
      for (const char byte : bytes) bits = bits << 8 | static_cast<unsigned char>(byte);
      cells[column].number =
          type == kInt4 ? int64_t{static_cast<int32_t>(bits)} : static_cast<int64_t>(bits);
    }
    rows.emplace_back(std::move(cells));
  }
  return rows;
}

// Uses libpq's pipeline mode: statements queue up until one's rows are needed.
class PostgresConnection final : public Connection {
 public:
  PostgresConnection(const std::string& url, Duration patience) {
    const int64_t wait_ms = std::chrono::ceil<std::chrono::milliseconds>(patience).count();
    const std::string wait_seconds = std::to_string(std::max<int64_t>(2, wait_ms / 1000));
    // The URL comes last, so that its own settings win.
    const std::array<const char*, 6> names = {"connect_timeout",  "keepalives_idle",
                                              "tcp_user_timeout", "fallback_application_name",
                                              "dbname",           nullptr};
    const std::array<const char*, 6> values = {wait_seconds.c_str(), "30",   "15000", "tenon",
                                               url.c_str(),          nullptr};
    link_ = PQconnectdbParams(names.data(), values.data(), /*expand_dbname=*/1);
    if (PQstatus(link_) != CONNECTION_OK || PQsetnonblocking(link_, 1) != 0 ||
        PQenterPipelineMode(link_) != 1) {
      FailLink("cannot be reached");
      return;
    }
    PQsetNoticeProcessor(link_, [](void*, const char*) {}, nullptr);
    // A frozen replica must not keep its row locks. Every statement here is served by an index,
    // but one prepared while its table was small would go on scanning as the table grows.
    Execute(
        "SELECT set_config('lock_timeout', $1::text, false),"
        " set_config('idle_in_transaction_session_timeout', '30s', false),"
        " set_config('enable_seqscan', 'off', false), set_config('jit', 'off', false)",
        {wait_ms});
    Query(
        "SELECT set_config('synchronous_commit', 'on', false)"
        " WHERE current_setting('synchronous_commit') = 'off'",
        {});
  }

  ~PostgresConnection() override { PQfinish(link_); }

  Dialect dialect() const override { return Dialect::kPostgres; }

  void Begin(Access access) override {
    Execute(access == Access::kWrite ? "BEGIN ISOLATION LEVEL READ COMMITTED"
                                     : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
            {});
  }

  // A server says nothing to an idle connection but goodbye.
  bool Alive() override {
    pollfd socket{PQsocket(link_), POLLIN, 0};
    return poll(&socket, 1, 0) == 0;
  }

  void Execute(std::string_view sql, Parameters parameters) override {
    if (!status().ok()) return;
    constexpr size_t kUsual = 12;
    absl::InlinedVector<uint64_t, kUsual> numbers;
    numbers.reserve(parameters.size());
    absl::InlinedVector<const char*, kUsual> values;
    absl::InlinedVector<int, kUsual> sizes;
    absl::InlinedVector<Oid, kUsual> types;
    const absl::InlinedVector<int, kUsual> formats(parameters.size(), kBinary);
    for (const Parameter& parameter : parameters) {
      const auto* number = std::get_if<int64_t>(&parameter);
      if (number != nullptr) numbers.push_back(htobe64(*number));
      const std::string_view bytes =
          number != nullptr
              ? std::string_view(reinterpret_cast<const char*>(&numbers.back()), sizeof(uint64_t))
              : std::get<std::string_view>(parameter);
      // A null pointer would bind NULL.
      values.push_back(bytes.empty() ? "" : &bytes.front());
      sizes.push_back(static_cast<int>(bytes.size()));
      types.push_back(number != nullptr ? kInt8 : kBytea);
    }
    const int count = static_cast<int>(parameters.size());
    std::string& name = statements_[Absl(sql)];
    if (name.empty()) {
      name = absl::StrCat("tenon", statements_.size());
      Check(PQsendPrepare(link_, name.c_str(), Translate(sql).c_str(), count, types.data()));
    }
    Check(PQsendQueryPrepared(link_, name.c_str(), count, values.data(), sizes.data(),
                              formats.data(), kBinary));
  }

  std::vector<Row> Query(std::string_view sql, Parameters parameters) override {
    Execute(sql, parameters);
    if (!status().ok() || !Check(PQpipelineSync(link_))) return {};
    Result last(nullptr, &PQclear);
    while (Await()) {
      Result result(PQgetResult(link_), &PQclear);
      if (result == nullptr) continue;
      if (PQresultStatus(result.get()) == PGRES_PIPELINE_SYNC) return ReadRows(last.get());
      if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) FailStatement(result.get());
      last = std::move(result);
    }
    return {};
  }

 private:
  // Sends and receives until PQgetResult would not block. False after any failure.
  bool Await() {
    while (status().ok() && Check(PQstatus(link_) == CONNECTION_OK)) {
      if (PQisBusy(link_) == 0) return true;
      const int unsent = PQflush(link_);
      if (!Check(unsent >= 0)) break;
      // Flushing may have read the answer.
      if (PQisBusy(link_) == 0) return true;
      pollfd socket{PQsocket(link_), static_cast<int16_t>(POLLIN | (unsent > 0 ? POLLOUT : 0)), 0};
      if (poll(&socket, 1, kSilence.count()) == 0) {
        Fail(Error(absl::StatusCode::kUnavailable, "gave no answer", Describe(kSilence).c_str()));
      }
      Check(PQconsumeInput(link_));
    }
    return false;
  }

  bool Check(int succeeded) {
    if (succeeded == 0) FailLink("lost its connection");
    return succeeded != 0;
  }

  void FailLink(absl::string_view what) {
    Fail(Error(absl::StatusCode::kUnavailable, what, PQerrorMessage(link_)));
  }

  void FailStatement(const PGresult* result) {
    const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char* message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (state == nullptr || message == nullptr) return FailLink("lost its connection");
    const auto is = [state](std::initializer_list<const char*> prefixes) {
      return std::ranges::any_of(prefixes,
                                 [&](const char* start) { return absl::StartsWith(state, start); });
    };
    using Code = absl::StatusCode;
    if (is({"55P03"})) return Fail(Error(Code::kUnavailable, "is locked", message));
    // Connection, transaction state (a standby), rollback, resources, shutdown, and I/O.
    if (is({"08", "25", "40", "53", "57", "58"})) {
      return Fail(Error(Code::kUnavailable, "is unavailable", message));
    }
    // Privileges, a missing schema, and a missing extension.
    const bool setup = is({"42501", "3F000", "0A000"});
    Fail(Error(setup ? Code::kFailedPrecondition : Code::kInternal, "refused", message));
  }

  PGconn* link_ = nullptr;
  // Names of prepared statements, by their SQL.
  absl::flat_hash_map<std::string, std::string> statements_;
};

class Postgres final : public Backend {
 public:
  explicit Postgres(std::string url) : url_(std::move(url)) {}

  Dialect dialect() const override { return Dialect::kPostgres; }
  absl::StatusOr<std::unique_ptr<Connection>> Connect(Duration patience) const override {
    return std::make_unique<PostgresConnection>(url_, patience);
  }

 private:
  const std::string url_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> PostgresBackend(std::string url) {
  TENON_RETURN_IF_ERROR(CheckPostgresUrl(url));
  return std::make_unique<Postgres>(std::move(url));
}

}  // namespace tenon::sql
