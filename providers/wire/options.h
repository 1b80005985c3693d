#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace tenon::wire {

// Merges an agent's options into a request body as a JSON merge patch (RFC 7386): objects merge,
// `null` removes a member, and any other value replaces one. The lists `tools`, `include` and
// `anthropic_beta` are added to instead. InvalidArgument unless the options are empty or a JSON
// object.
absl::Status MergeOptions(std::string_view options_json, std::string& body);

}  // namespace tenon::wire
