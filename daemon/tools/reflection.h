#pragma once

#include <string>
#include <vector>

#include "daemon/tools/grpc_server.h"

namespace tenon::tools {

// Asks a server's reflection service, v1 or v1alpha, for the files that define `services` and all
// that they import. Gives a serialized FileDescriptorSet, the same bytes for the same files.
Pending Reflect(Loop& loop, const GrpcServer& server, const std::vector<std::string>& services,
                Callback<absl::StatusOr<std::string>> done);

}  // namespace tenon::tools
