#include "absl/synchronization/mutex.h"
#include "daemon/cli/command_line.h"

int main(int argc, char** argv) {
  // Debian builds Abseil with this debugging aid on, and gRPC takes many locks for each call.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  return static_cast<int>(tenon::cli::Main(argc, argv));
}
