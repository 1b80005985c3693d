#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "providers/registry/kinds.h"
#include "providers/remote/endpoint.h"
#include "tenon/v1/provider.pb.h"

namespace tenon {

struct Located {
  remote::Endpoint endpoint;
  // Whether the host is the vendor's own.
  bool at_own_host = false;
};

// Works out a provider's URL and key from its config, the environment and its kind. A fault in the
// config is an error, as are credentials for a plain-text URL. Any other fault in the environment
// makes the endpoint unusable instead, because the provider may never be called.
absl::StatusOr<Located> Locate(const ProviderKind& kind, const v1::Provider& config,
                               const std::filesystem::path& base);

}  // namespace tenon
