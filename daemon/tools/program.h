#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/v1/tool.pb.h"

namespace tenon::tools {

// All that a child process is given.
struct Program {
  // `command`, run in `base`, with a few harmless variables of the daemon's environment and those
  // that `config` adds. Fails if the command is empty, or is a path that cannot be run.
  static absl::StatusOr<Program> From(const v1::Command& command, const v1::ToolSource& config,
                                      const std::filesystem::path& base);

  // Adds a variable, or replaces it.
  void Set(std::string_view name, std::string_view value);

  std::vector<std::string> argv;
  // Each is `NAME=value`.
  std::vector<std::string> environment;
  std::string directory;
};

// A started program: the leader of a new process group, with three pipes and no other descriptor.
// Destroying it before Reap kills the group and reaps the leader, without blocking.
class Child {
 public:
  // Blocks until the program is loaded.
  static absl::StatusOr<std::unique_ptr<Child>> Spawn(const Program& program);
  ~Child();

  // Once `exited` is readable: OK for status 0, and otherwise how the program ended.
  absl::Status Outcome() const;
  // Once `exited` is readable: lets go of the program, and leaves the rest of its group running.
  void Reap();

  // The parent's ends. Whoever takes one over leaves -1.
  int input = -1;
  int output = -1;
  int errors = -1;
  int exited = -1;

 private:
  pid_t pid_ = 0;
};

}  // namespace tenon::tools
