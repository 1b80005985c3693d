#pragma once

#include <string>

#include "daemon/cli/commands.h"
#include "daemon/cli/run_printer.h"
#include "runtime/base/time.h"
#include "tenon/v1/run.pb.h"

namespace tenon {
class Engine;
}

// Performing one run from the command line. A stop signal cancels it.
namespace tenon::cli {

class Remote;

// Performs the run where `arguments` say, and shows it.
Exit Call(const CallArguments& arguments, v1::RunRequest request);

// These give `printer` every event that it wants, and always a last one.
void RunLocally(Engine& engine, v1::RunRequest request, Instant deadline, RunPrinter& printer);
void RunRemotely(const Remote& remote, const v1::RunRequest& request, Instant deadline,
                 RunPrinter& printer);

}  // namespace tenon::cli
