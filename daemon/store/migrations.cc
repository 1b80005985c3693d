#include "daemon/store/migrations.h"

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon::sql {
namespace {

// Statements for both databases, then for each alone, separated by semicolons.
struct Migration {
  const char* common;
  const char* sqlite = "";
  const char* postgres = "";
};

// The version of a database is the number of these that it has had. Never edit a released one.
// Older replicas keep working during an upgrade, so a migration should only add.
//
// Times are milliseconds since 1970. An absent string is empty rather than NULL.
constexpr std::array kMigrations = {
    Migration{.common = R"(
      CREATE TABLE tenon_runs (
        serial {serial},
        tenant {bytes} NOT NULL,
        id {bytes} NOT NULL,
        agent_id {bytes} NOT NULL,
        request_id {bytes} NOT NULL,
        fingerprint {bytes} NOT NULL,
        session_id {bytes} NOT NULL,
        -- 0 running, 1 paused, 2 finished, 3 abandoned.
        state INTEGER NOT NULL DEFAULT 0,
        durable INTEGER NOT NULL,
        cancel_requested INTEGER NOT NULL DEFAULT 0,
        -- The lease. Each change of hands raises the epoch, which every write must match.
        owner BIGINT NOT NULL,
        epoch BIGINT NOT NULL DEFAULT 1,
        lease_expires BIGINT NOT NULL,
        last_sequence BIGINT NOT NULL DEFAULT 0,
        -- A hash by which the writer of the last change can recognise a repeat.
        last_change BIGINT NOT NULL DEFAULT 0,
        created BIGINT NOT NULL,
        updated BIGINT NOT NULL,
        ended BIGINT,
        interaction_id {bytes},
        outcome {bytes},
        UNIQUE (tenant, id));
      CREATE INDEX tenon_runs_by_tenant ON tenon_runs (tenant, serial);
      CREATE UNIQUE INDEX tenon_runs_by_request ON tenon_runs (tenant, request_id)
        WHERE length(request_id) > 0;
      CREATE INDEX tenon_runs_by_session ON tenon_runs (tenant, session_id, serial)
        WHERE length(session_id) > 0;
      -- This index is the lock on a conversation.
      CREATE UNIQUE INDEX tenon_runs_holding ON tenon_runs (tenant, session_id)
        WHERE length(session_id) > 0 AND state < 2;
      CREATE INDEX tenon_runs_running ON tenon_runs (durable) WHERE state = 0;
      CREATE INDEX tenon_runs_ended ON tenon_runs (ended) WHERE ended IS NOT NULL;

      -- Sequence 0 is the header of the run.
      CREATE TABLE tenon_journal (
        run BIGINT NOT NULL REFERENCES tenon_runs ON DELETE CASCADE,
        sequence BIGINT NOT NULL,
        data {bytes} NOT NULL,
        PRIMARY KEY (run, sequence));

      CREATE TABLE tenon_interactions (
        serial {serial},
        tenant {bytes} NOT NULL,
        id {bytes} NOT NULL,
        run BIGINT NOT NULL REFERENCES tenon_runs ON DELETE CASCADE,
        -- 0 pending, 1 resumed, 2 cancelled, 3 expired.
        state INTEGER NOT NULL DEFAULT 0,
        created BIGINT NOT NULL,
        data {bytes} NOT NULL,
        UNIQUE (tenant, id));
      CREATE INDEX tenon_interactions_by_run ON tenon_interactions (run);
      CREATE INDEX tenon_interactions_pending ON tenon_interactions (tenant, serial)
        WHERE state = 0;

      CREATE TABLE tenon_conversations (
        serial {serial},
        tenant {bytes} NOT NULL,
        id {bytes} NOT NULL,
        message_count BIGINT NOT NULL DEFAULT 0,
        summary_through BIGINT NOT NULL DEFAULT 0,
        created BIGINT NOT NULL,
        updated BIGINT NOT NULL,
        summary {bytes},
        UNIQUE (tenant, id));
      CREATE INDEX tenon_conversations_by_tenant ON tenon_conversations (tenant, serial);
      CREATE INDEX tenon_conversations_by_age ON tenon_conversations (updated);

      CREATE TABLE tenon_messages (
        conversation BIGINT NOT NULL REFERENCES tenon_conversations ON DELETE CASCADE,
        sequence BIGINT NOT NULL,
        data {bytes} NOT NULL,
        PRIMARY KEY (conversation, sequence)))"},
    Migration{.common = R"(
      -- The documents of one tenant in one collection. Every write locks this row and raises the
      -- revision, so the serials of its chunks rise in the order of their commits.
      CREATE TABLE tenon_shelves (
        serial {serial},
        collection {bytes} NOT NULL,
        tenant {bytes} NOT NULL,
        revision BIGINT NOT NULL DEFAULT 1,
        chunk_count BIGINT NOT NULL DEFAULT 0,
        word_count BIGINT NOT NULL DEFAULT 0,
        UNIQUE (collection, tenant));

      -- The chunks that each recent write added and removed, as JSON arrays of their serials.
      CREATE TABLE tenon_changes (
        shelf BIGINT NOT NULL REFERENCES tenon_shelves,
        revision BIGINT NOT NULL,
        added {bytes} NOT NULL,
        removed {bytes} NOT NULL,
        PRIMARY KEY (shelf, revision));

      CREATE TABLE tenon_documents (
        serial {serial},
        shelf BIGINT NOT NULL REFERENCES tenon_shelves,
        id {bytes} NOT NULL,
        -- Of the content and of all settings that shaped its chunks.
        fingerprint {bytes} NOT NULL,
        -- What made its vectors. Empty if it has none.
        model {bytes} NOT NULL,
        chunk_count BIGINT NOT NULL,
        updated BIGINT NOT NULL,
        -- A tenon.v1.DocumentInfo.
        description {bytes} NOT NULL,
        UNIQUE (shelf, id));
      CREATE INDEX tenon_documents_by_shelf ON tenon_documents (shelf, serial);
      CREATE INDEX tenon_documents_by_model ON tenon_documents (shelf, model);

      CREATE TABLE tenon_chunks (
        serial {serial},
        document BIGINT NOT NULL REFERENCES tenon_documents ON DELETE CASCADE,
        word_count BIGINT NOT NULL,
        heading {bytes} NOT NULL,
        text {bytes} NOT NULL);
      CREATE INDEX tenon_chunks_by_document ON tenon_chunks (document))",
              .sqlite = R"(
      -- The rowid is 65536 times the serial of a chunk plus its word count, which saves a join.
      CREATE VIRTUAL TABLE tenon_words USING fts5(words, tokenize = ascii, columnsize = 0);
      CREATE VIRTUAL TABLE tenon_word_instances USING fts5vocab(tenon_words, instance);
      CREATE TABLE tenon_vectors (
        chunk INTEGER PRIMARY KEY REFERENCES tenon_chunks ON DELETE CASCADE,
        shelf BIGINT NOT NULL,
        -- Little-endian 32-bit floats, of length one.
        embedding BLOB NOT NULL);
      CREATE INDEX tenon_vectors_by_shelf ON tenon_vectors (shelf))",
              // Here tenon_vectors needs pgvector, so it is made when the first vector is stored.
              .postgres = R"(
      -- Each word has one position, which is how often it occurs.
      CREATE TABLE tenon_words (
        chunk BIGINT PRIMARY KEY REFERENCES tenon_chunks ON DELETE CASCADE,
        word_count BIGINT NOT NULL,
        words TSVECTOR NOT NULL);
      -- Every search reads the whole pending list, so it is kept short.
      CREATE INDEX tenon_words_index ON tenon_words USING gin (words)
        WITH (gin_pending_list_limit = 256))"},
};
constexpr int64_t kVersion = kMigrations.size();

int64_t StoredVersion(Connection& db) { return db.One("SELECT version FROM tenon_schema").Int(0); }

bool HasTables(Connection& db) {
  return static_cast<bool>(db.One(db.dialect() == Dialect::kSqlite
                                      ? "SELECT 1 FROM sqlite_master WHERE name = 'tenon_schema'"
                                      : "SELECT 1 WHERE to_regclass('tenon_schema') IS NOT NULL"));
}

absl::Status Accept(int64_t version) {
  if (version >= 0 && version <= kVersion) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the store has schema version ", version, ", and this Tenon knows only up to ",
                   kVersion, "; it was left untouched: use a newer Tenon, or another store"));
}

void RunScript(Connection& db, const char* script) {
  for (absl::string_view statement : absl::StrSplit(script, ';', absl::SkipWhitespace())) {
    db.Execute(Std(statement));
  }
}

}  // namespace

void LockSchema(Connection& db) {
  // The key is "tenon" in ASCII. On SQLite, a write transaction is alone already.
  if (db.dialect() == Dialect::kPostgres) db.Query("SELECT pg_advisory_xact_lock(499917025134)");
}

absl::Status Migrate(Connection& db) {
  int64_t version = HasTables(db) ? StoredVersion(db) : 0;
  TENON_RETURN_IF_ERROR(Accept(version));
  db.Adopt();
  if (version == kVersion) return db.status();

  db.Begin(Access::kWrite);
  LockSchema(db);
  db.Execute("CREATE TABLE IF NOT EXISTS tenon_schema (version BIGINT NOT NULL)");
  // Another process may have got here first.
  version = StoredVersion(db);
  TENON_RETURN_IF_ERROR(Accept(version));
  for (const Migration& migration : std::span(kMigrations).subspan(version)) {
    RunScript(db, migration.common);
    RunScript(db, db.dialect() == Dialect::kSqlite ? migration.sqlite : migration.postgres);
  }
  db.Execute(version == 0 ? "INSERT INTO tenon_schema VALUES ($1)"
                          : "UPDATE tenon_schema SET version = $1",
             {kVersion});
  db.Query("COMMIT");
  return db.status();
}

}  // namespace tenon::sql
