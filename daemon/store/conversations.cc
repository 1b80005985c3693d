#include "daemon/store/rows.h"
#include "daemon/store/tables.h"

namespace tenon::store {
namespace {

// The summary may follow these.
constexpr absl::string_view kSelect =
    "SELECT serial, tenant, id, message_count, summary_through, created, updated";

Conversation ReadConversation(sql::Row& row) {
  return {.key = {row.Take(1), row.Take(2)},
          .message_count = row.Int(3),
          .summary = row.Take(7),
          .summary_through = row.Int(4),
          .created = TimeAt(row.Int(5)),
          .updated = TimeAt(row.Int(6))};
}

// A conversation has a row from its first run, but exists for users from its first message.
sql::Row Find(sql::Connection& db, const Key& session) {
  return db.One(absl::StrCat(kSelect,
                             ", summary FROM tenon_conversations"
                             " WHERE tenant = $1 AND id = $2 AND message_count > 0"),
                {session.tenant, session.id});
}

std::vector<sql::Row> Messages(sql::Connection& db, int64_t conversation, int64_t after,
                               int64_t limit) {
  return db.Query(
      "SELECT sequence, data FROM tenon_messages WHERE conversation = $1 AND sequence > $2"
      " ORDER BY sequence LIMIT $3",
      {conversation, after, limit});
}

}  // namespace

absl::Status Extend(sql::Connection& db, const Key& session, const Change& change) {
  const int64_t added = std::ssize(change.messages);
  const sql::Row row = db.One(
      "INSERT INTO tenon_conversations (tenant, id, message_count, created, updated)"
      " VALUES ($1, $2, $3, {now}, {now}) ON CONFLICT (tenant, id) DO UPDATE"
      " SET message_count = tenon_conversations.message_count + $3, updated = {now}"
      " RETURNING serial, message_count, summary_through",
      {session.tenant, session.id, added});
  int64_t sequence = row.Int(1) - added;
  for (const std::string& message : change.messages) {
    db.Execute("INSERT INTO tenon_messages VALUES ($1, $2, $3)", {row.Int(0), ++sequence, message});
  }
  if (const auto& compaction = change.compaction) {
    if (compaction->through < row.Int(2) || compaction->through > sequence) {
      return InvalidArgument("a summary must reach a message from ", row.Int(2), " to ", sequence);
    }
    db.Execute(
        "UPDATE tenon_conversations SET summary_through = $2, summary = $3 WHERE serial = $1",
        {row.Int(0), compaction->through, compaction->summary});
  }
  return absl::OkStatus();
}

absl::Status CheckFree(sql::Connection& db, const Key& session) {
  sql::Row holder = db.One(
      "SELECT id, interaction_id FROM tenon_runs WHERE tenant = $1 AND session_id = $2"
      " AND length(session_id) > 0 AND state < 2",
      {session.tenant, session.id});
  if (!holder) return absl::OkStatus();
  const std::string interaction = holder.Take(1);
  return absl::FailedPreconditionError(absl::StrCat(
      "session ", Quoted(session.id), " is in use by run ", Quoted(holder.Take(0)),
      interaction.empty() ? "; wait for that run to end, or cancel it"
                          : absl::StrCat(", which waits for interaction ", Quoted(interaction),
                                         "; resume that, or cancel the run")));
}

absl::StatusOr<Window> LoadWindow(sql::Connection& db, const Key& session) {
  sql::Row row = Find(db, session);
  if (!row) return Window{};
  Conversation conversation = ReadConversation(row);
  return Window{std::move(conversation.summary),
                ReadEntries(Messages(db, row.Int(0), conversation.summary_through, kLastSerial))};
}

absl::StatusOr<Transcript> GetConversation(sql::Connection& db, const Key& session,
                                           const Paging& paging) {
  sql::Row row = Find(db, session);
  if (!row) return NotFound("conversation", session);
  const auto query = [&](int64_t beyond, int64_t limit) {
    return Messages(db, row.Int(0), beyond, limit);
  };
  TENON_ASSIGN_OR_RETURN(Page<Entry> messages, ReadPage(paging, 0, ReadEntry, query));
  return Transcript{ReadConversation(row), std::move(messages)};
}

absl::StatusOr<Page<Conversation>> ListConversations(sql::Connection& db, std::string_view tenant,
                                                     const Paging& paging) {
  return ReadPage(paging, kLastSerial, ReadConversation, [&](int64_t beyond, int64_t limit) {
    return db.Query(absl::StrCat(kSelect,
                                 " FROM tenon_conversations WHERE tenant = $1 AND serial < $2"
                                 " AND message_count > 0 ORDER BY serial DESC LIMIT $3"),
                    {tenant, beyond, limit});
  });
}

absl::StatusOr<bool> DeleteConversation(sql::Connection& db, const Key& session) {
  AbandonLapsedHolder(db, session);
  // Deleting comes first: it waits for a run that is just taking the conversation.
  const sql::Row deleted = db.One(
      "DELETE FROM tenon_conversations WHERE tenant = $1 AND id = $2 RETURNING message_count",
      {session.tenant, session.id});
  TENON_RETURN_IF_ERROR(CheckFree(db, session));
  db.Execute(
      "DELETE FROM tenon_runs WHERE tenant = $1 AND session_id = $2 AND length(session_id) > 0"
      " AND state >= 2",
      {session.tenant, session.id});
  return deleted.Int(0) > 0;
}

}  // namespace tenon::store
