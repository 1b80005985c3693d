#pragma once

// Where a secret may go without TLS. An address is HOST or HOST:PORT, with IPv6 in brackets. No
// name is looked up.

#include <string_view>

#include "absl/status/status.h"

namespace tenon {

// Whether only this machine can reach a server that listens there.
bool IsLoopback(std::string_view address);

// Whether a connection to there stays on this machine.
bool IsThisMachine(std::string_view address);

// OK for this machine and the hosts in TENON_PLAINTEXT_HOSTS. Otherwise InvalidArgument, which says
// that `what` is not sent, and how `to_get_tls`.
absl::Status CheckPlainText(std::string_view address, std::string_view what,
                            std::string_view to_get_tls);

}  // namespace tenon
