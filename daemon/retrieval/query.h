#pragma once

#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "providers/io/loop.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/contracts/store.h"

// What every kind of search does with its arguments.
namespace tenon::retrieval {

inline absl::StatusOr<uint32_t> TopK(uint32_t given) {
  if (given > 100) return InvalidArgument("top_k is ", given, "; the limit is 100");
  return given == 0 ? 5 : given;
}

// A long prompt tends to ask its question at one end, and embedding models take little.
inline std::string Shortened(std::string_view query) {
  constexpr size_t kEnd = 2000;
  query = Std(absl::StripAsciiWhitespace(Absl(query)));
  if (query.size() <= 2 * kEnd) return ToUtf8(query);
  return ToUtf8(absl::StrCat(Absl(Head(query, kEnd)), "\n", Absl(Tail(query, kEnd))));
}

// Gives a result that is known already.
template <typename T>
Pending Answer(Loop& loop, store::Done<T> done, std::type_identity_t<absl::StatusOr<T>> result) {
  return loop.Soon(
      [done = std::move(done), result = std::move(result)]() mutable { done(std::move(result)); });
}

}  // namespace tenon::retrieval
