#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "daemon/server/settings.h"
#include "runtime/base/time.h"

namespace tenon {

class Engine;

// The name under which gRPC health stays SERVING during a drain. Every other name tells whether new
// runs are taken.
inline constexpr char kLiveness[] = "liveness";

// The gRPC server: Tenon's services, health and reflection. Destroying it stops it.
class Server {
 public:
  // `engine` must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(Engine& engine,
                                                       const ServerSettings& settings);
  virtual ~Server() = default;

  // Where it listens, with the real port if 0 was asked for.
  virtual const std::string& address() const = 0;

  // For new calls and connections. They must be of the kinds that the server started with.
  virtual void Use(const Credentials& credentials) = 0;

  // Reports that it is not ready, and drains the engine. Calls that start no run are still served.
  virtual void Drain(Duration grace) = 0;
};

}  // namespace tenon
