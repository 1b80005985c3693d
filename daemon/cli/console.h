#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "daemon/cli/commands.h"

namespace tenon::cli {

// Writes each control character but line feed and tab as a JSON escape, so that the text cannot
// steer a terminal and JSON stays JSON.
std::string Printable(std::string_view text);

// Writes to standard output at once: exactly `text` to a file or pipe, and Printable(text) to a
// terminal. False if that failed, which it reports unless the reader has left.
[[nodiscard]] bool Print(std::string_view text);

// Writes a line to standard error.
void Say(std::string_view text);

// Says "tenon: `message`", and returns `exit`.
Exit Fail(Exit exit, std::string_view message);
Exit Fail(Exit exit, const absl::Status& error);

}  // namespace tenon::cli
