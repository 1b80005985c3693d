#pragma once

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define TENON_RETURN_IF_ERROR(expression)                     \
  do {                                                        \
    if (absl::Status status_ = (expression); !status_.ok()) { \
      return status_;                                         \
    }                                                         \
  } while (false)

// TENON_ASSIGN_OR_RETURN(auto value, ReturnsStatusOr());
#define TENON_ASSIGN_OR_RETURN(target, expression) \
  TENON_ASSIGN_VIA(TENON_JOIN(result_, __LINE__), target, expression)
#define TENON_ASSIGN_VIA(result, target, expression) \
  auto result = (expression);                        \
  if (!result.ok()) return result.status();          \
  target = *std::move(result)
#define TENON_JOIN(a, b) TENON_JOIN_EXPANDED(a, b)
#define TENON_JOIN_EXPANDED(a, b) a##b

namespace tenon {

template <typename... Pieces>
absl::Status InvalidArgument(const Pieces&... pieces) {
  return absl::InvalidArgumentError(absl::StrCat(pieces...));
}

// The same code, with "`context`: " before the message.
inline absl::Status Within(absl::string_view context, const absl::Status& status) {
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

}  // namespace tenon
