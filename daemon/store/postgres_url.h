#pragma once

#include <string>

#include "absl/status/status.h"

namespace tenon::sql {

// InvalidArgument if libpq would misread the URL, or might send plain text to another machine. It
// connects nowhere, and its error never quotes a password.
absl::Status CheckPostgresUrl(const std::string& url);

}  // namespace tenon::sql
