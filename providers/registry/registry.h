#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "runtime/contracts/model.h"
#include "tenon/v1/provider.pb.h"

namespace tenon {

// A configured provider. Safe to share between threads. Its models keep alive what they use.
class Provider {
 public:
  virtual ~Provider() = default;

  // Cheap. InvalidArgument if the name cannot be one of this provider's.
  virtual absl::StatusOr<std::shared_ptr<const Model>> GetModel(std::string_view name) const = 0;
};

// Every value that a provider's `kind` may have.
std::span<const std::string_view> ProviderKinds();

// InvalidArgument for an unknown kind.
absl::StatusOr<Dialect> DialectOf(std::string_view kind);

// Reads the environment and files, with relative paths starting at `base`, and uses no network.
// A missing key is not an error here: each request then fails, naming the variable to set.
absl::StatusOr<std::shared_ptr<Provider>> MakeProvider(const std::string& name,
                                                       const v1::Provider& config,
                                                       const std::filesystem::path& base);

}  // namespace tenon
