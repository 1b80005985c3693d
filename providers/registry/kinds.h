#pragma once

#include <array>
#include <span>
#include <string_view>

#include "providers/wire/protocol.h"
#include "runtime/shape/dialect.h"

namespace tenon {

// A value of a provider's `kind`: a protocol, and its vendor's conventions.
struct ProviderKind {
  std::string_view name;
  // Null for `scripted`.
  const wire::Protocol* protocol = nullptr;
  Dialect dialect = Dialect::kOpenAi;

  // Empty if the user must give one. `{region}` stands for the AWS region.
  std::string_view default_url;
  // The first that is set counts.
  std::array<const char*, 2> url_variables{};
  // Added to a base URL that has no path.
  std::string_view api_path;
  // Whether to add it also to a path that does not end in a version.
  bool path_is_prefix = false;
  // Globs over the vendor's own hosts, which need a key and may be sent the vendor's.
  std::array<const char*, 3> own_hosts{};

  std::array<const char*, 2> key_variables{};
  // Empty for `Authorization: Bearer`.
  std::string_view key_header;
  // Without a key, requests are signed with AWS credentials.
  bool aws = false;
};

std::span<const ProviderKind> AllKinds();

}  // namespace tenon
