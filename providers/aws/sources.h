#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "providers/aws/credentials.h"

namespace tenon::aws {

// Asks the first source that is set up, in the order of AWS's own SDKs. If that one fails, no
// other is tried: it would be another identity. Blocks on files and the network.
absl::StatusOr<Credentials> LoadCredentials(const Environment& environment,
                                            const std::string& region);

}  // namespace tenon::aws
