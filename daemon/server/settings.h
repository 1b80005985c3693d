#pragma once

#include <filesystem>
#include <optional>

#include "daemon/server/address.h"
#include "daemon/server/certificate.h"
#include "daemon/server/tokens.h"

namespace tenon {

// What the files that `tls` and `tokens` name held when they were read.
struct Credentials {
  // Whatever has a problem is safe: a token file admits no one, and the certificate stays that of
  // `before`, if that is not null.
  static Credentials Read(const v1::Config& config, const std::filesystem::path& base,
                          const Credentials* before, const ProblemSink& problems);

  bool operator==(const Credentials&) const = default;

  // Each is unset if the config does not ask for it.
  std::optional<Certificate> certificate;
  std::optional<Tokens> tokens;
};

// Addresses from the command line, which count instead of the config's.
struct AddressFlags {
  std::optional<ListenAddress> listen;
  std::optional<ListenAddress> metrics;
};

// Where a daemon listens, and whom it lets in.
struct ServerSettings {
  // The result is of no use if any problem was added. An address that other machines can reach is
  // a problem unless callers are both encrypted and known.
  static ServerSettings Read(const v1::Config& config, const std::filesystem::path& base,
                             const AddressFlags& flags, const ProblemSink& problems);

  ListenAddress listen;
  std::optional<ListenAddress> metrics;
  Credentials credentials;
};

// Adds a problem for each change that a running daemon cannot make.
void CheckReload(const v1::Config& running, const v1::Config& next, const ProblemSink& problems);

}  // namespace tenon
