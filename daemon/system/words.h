#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tenon {

// Replaces `$NAME` and `${NAME}` from the environment. `${NAME:-text}` gives `text` when the
// variable is unset or empty, and `$$` is a dollar sign. Any other unset variable is an error.
absl::StatusOr<std::string> ExpandVariables(std::string_view text);

// Splits a command into a program and its arguments, with a shell's quotes and backslashes.
// Variables expand outside single quotes, and a value never becomes more than one word. No shell
// will run the command, so an unquoted `|`, `&`, `;`, `<`, `>` or backquote is an error.
absl::StatusOr<std::vector<std::string>> SplitCommand(std::string_view command);

}  // namespace tenon
