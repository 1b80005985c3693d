#pragma once

#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace tenon {

// What a caller's credentials allow. By default, everything.
struct Caller {
  // If set, the only tenant that it may act for.
  std::optional<std::string> tenant;
  // If not empty, the only agents that it may use; it may then bring none of its own.
  std::set<std::string> agents;

  bool MayUse(const std::string& agent_id) const {
    return agents.empty() || agents.contains(agent_id);
  }

  // Whether it may change what all callers share.
  bool unrestricted() const { return !tenant && agents.empty(); }

  // The tenant of a request that names `named`, which may be empty.
  absl::StatusOr<std::string> TenantFor(const std::string& named) const {
    if (!tenant || named.empty() || named == *tenant) return tenant.value_or(named);
    return absl::PermissionDeniedError(
        absl::StrCat("this token is not for tenant \"", named, "\""));
  }
};

}  // namespace tenon
