#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace tenon {

namespace v1 {
class ServerTls;
}

// What the daemon needs for TLS, as PEM.
struct Certificate {
  static absl::StatusOr<Certificate> Read(const v1::ServerTls& files,
                                          const std::filesystem::path& base);

  // Whether a handshake can succeed with it. An error names the config's key.
  absl::Status Check() const;

  bool operator==(const Certificate&) const = default;

  std::string chain;
  std::string key;
  // Empty if clients need no certificate.
  std::string client_authorities;
};

}  // namespace tenon
