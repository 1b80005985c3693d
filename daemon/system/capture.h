#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/base/time.h"

namespace tenon {

// Runs a program in `folder` with no input, waits for it, and returns its standard output. A name
// without a slash is looked up in PATH. It is an error, with the end of its standard error, if the
// program fails, outlasts `timeout` or prints more than kMaxFileBytes; its process group is then
// killed.
absl::StatusOr<std::string> CaptureOutput(const std::vector<std::string>& argv,
                                          const std::filesystem::path& folder, Duration timeout);

}  // namespace tenon
