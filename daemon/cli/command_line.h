#pragma once

#include "daemon/cli/commands.h"

namespace tenon::cli {

// Parses the arguments, and performs the command that they name.
Exit Main(int argc, char** argv);

}  // namespace tenon::cli
