#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace tenon {

class Engine;

// The gRPC server: Tenon's services, health and reflection. Destroying it stops it.
class Server {
 public:
  // `listen` is `unix:PATH`, `HOST:PORT`, or empty for DefaultAddress(). `engine` must outlive the
  // server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(Engine& engine, const std::string& listen);
  virtual ~Server() = default;

  // Where it listens, with the real port if 0 was asked for.
  virtual const std::string& address() const = 0;
};

// A Unix socket in a folder of the current user's.
std::string DefaultAddress();

}  // namespace tenon
