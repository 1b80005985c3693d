#pragma once

#include <algorithm>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "daemon/store/connection.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/contracts/store.h"
#include "runtime/json/writer.h"

// What the tables' readers and writers share.
namespace tenon::store {

inline constexpr int64_t kLastSerial = std::numeric_limits<int64_t>::max();

inline int64_t Milliseconds(Duration duration) {
  return std::chrono::ceil<std::chrono::milliseconds>(duration).count();
}

inline Time TimeAt(int64_t milliseconds) { return Time(std::chrono::milliseconds(milliseconds)); }

// A user's name for something, fit for an error message.
inline std::string Quoted(std::string_view name) {
  return json::Quote(ToUtf8(Head(name, kMaxNameBytes)));
}

inline absl::Status NotFound(const char* kind, const Key& key) {
  return absl::NotFoundError(absl::StrCat("there is no ", kind, " ", Quoted(key.id)));
}

// Takes pairs of what a name is and the name.
inline absl::Status CheckNames(
    std::initializer_list<std::pair<const char*, std::string_view>> names) {
  for (const auto& [what, name] : names) {
    if (name.size() > kMaxNameBytes) {
      return InvalidArgument(what, " is ", name.size(), " bytes long; the limit is ",
                             kMaxNameBytes);
    }
  }
  return absl::OkStatus();
}

// Reads rows of (sequence, data).
inline Entry ReadEntry(sql::Row& row) { return {row.Int(0), row.Take(1)}; }

inline std::vector<Entry> ReadEntries(std::vector<sql::Row> rows) {
  std::vector<Entry> entries;
  entries.reserve(rows.size());
  for (sql::Row& row : rows) entries.push_back(ReadEntry(row));
  return entries;
}

// Reads one page of rows that are ordered by the integer in their first column.
// `query(beyond, limit)` gives the rows past that integer, which is `start` for the first page.
template <typename T, typename Query>
absl::StatusOr<Page<T>> ReadPage(const Paging& paging, int64_t start, T (*read)(sql::Row&),
                                 Query query) {
  // Under the 4 MiB that gRPC clients accept by default.
  constexpr size_t kMostBytes = size_t{3} << 20;
  if (!paging.token.empty() && !absl::SimpleAtoi(paging.token, &start)) {
    return InvalidArgument("the page token is not one that this list gave");
  }
  const size_t size = paging.size == 0 ? 100 : std::min<size_t>(paging.size, 1000);
  Page<T> page;
  size_t bytes = 0;
  for (sql::Row& row : query(start, static_cast<int64_t>(size) + 1)) {
    bytes += row.bytes();
    if (page.items.size() == size || (bytes > kMostBytes && !page.items.empty())) {
      page.next_token = absl::StrCat(start);
      break;
    }
    start = row.Int(0);
    page.items.push_back(read(row));
  }
  return page;
}

}  // namespace tenon::store
