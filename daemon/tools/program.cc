#include "daemon/tools/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon::tools {
namespace {

constexpr std::array kInherited = {"PATH", "HOME",   "USER", "LOGNAME",
                                   "LANG", "LC_ALL", "TZ",   "TMPDIR"};

std::vector<char*> Pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

absl::Status CannotRun(const std::string& program, int error) {
  return absl::FailedPreconditionError(
      absl::StrCat("cannot run ", program, ": ", std::generic_category().message(error)));
}

// Returns an errno.
int Launch(const Program& program, const std::array<int, 3>& streams, pid_t& pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) {
    posix_spawn_file_actions_adddup2(&actions, streams[number], number);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  posix_spawn_file_actions_addchdir_np(&actions, program.directory.c_str());

  // The daemon blocks and ignores some signals, and a child would inherit both.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const int error =
      posix_spawnp(&pid, program.argv[0].c_str(), &actions, &attributes,
                   Pointers(program.argv).data(), Pointers(program.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

absl::StatusOr<Program> Program::From(const v1::Command& command, const v1::ToolSource& config,
                                      const std::filesystem::path& base) {
  if (command.argv().empty() || command.argv(0).empty()) {
    return InvalidArgument("the command is empty");
  }
  Program program{.argv = {command.argv().begin(), command.argv().end()},
                  .directory = std::filesystem::absolute(base / ".")};
  const std::string& file = program.argv[0];
  if (file.find('/') != std::string::npos && access((base / file).c_str(), X_OK) != 0) {
    return InvalidArgument(CannotRun(file, errno).message());
  }
  const auto inherit = [&](const char* name) {
    const char* value = std::getenv(name);
    if (value != nullptr) program.Set(name, value);
  };
  for (const char* name : kInherited) inherit(name);
  for (const std::string& name : config.pass_env()) inherit(name.c_str());
  for (const auto& [name, value] : config.env()) {
    if (name.empty() || name.find('=') != std::string::npos) {
      return InvalidArgument("env: \"", name, "\" cannot be the name of a variable");
    }
    program.Set(name, value);
  }
  return program;
}

void Program::Set(std::string_view name, std::string_view value) {
  const std::string prefix = absl::StrCat(Absl(name), "=");
  std::erase_if(environment, [&](const std::string& entry) { return entry.starts_with(prefix); });
  environment.push_back(absl::StrCat(prefix, Absl(value)));
}

absl::StatusOr<std::unique_ptr<Child>> Child::Spawn(const Program& program) {
  // A program may exit without reading its input, and its status must wait to be collected.
  [[maybe_unused]] static const auto kPipe = std::signal(SIGPIPE, SIG_IGN);
  [[maybe_unused]] static const auto kChild = std::signal(SIGCHLD, SIG_DFL);

  auto child = std::make_unique<Child>();
  std::array<int, 3> theirs = {-1, -1, -1};
  const absl::Cleanup close_theirs = [&] {
    for (const int descriptor : theirs) {
      if (descriptor >= 0) close(descriptor);
    }
  };
  const std::array ours = {&child->input, &child->output, &child->errors};
  for (int number = 0; number < 3; ++number) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return CannotRun(program.argv[0], errno);
    const int written_by_child = number == STDIN_FILENO ? 0 : 1;
    theirs[number] = ends[written_by_child];
    *ours[number] = ends[1 - written_by_child];
  }
  pid_t pid = 0;
  if (const int error = Launch(program, theirs, pid)) return CannotRun(program.argv[0], error);
  child->pid_ = pid;
  child->exited = static_cast<int>(syscall(SYS_pidfd_open, pid, 0));
  if (child->exited < 0) return CannotRun(program.argv[0], errno);
  return child;
}

Child::~Child() {
  for (const int descriptor : {input, output, errors, exited}) {
    if (descriptor >= 0) close(descriptor);
  }
  if (pid_ == 0) return;
  // The leader is not reaped yet, so its id cannot have passed to another group.
  kill(-pid_, SIGKILL);
  if (waitpid(pid_, nullptr, WNOHANG) != 0) return;
  kill(pid_, SIGKILL);  // It may have left its group.
  std::thread([pid = pid_] { TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0)); }).detach();
}

absl::Status Child::Outcome() const {
  siginfo_t info{};
  waitid(P_PID, pid_, &info, WEXITED | WNOWAIT | WNOHANG);
  if (info.si_code != CLD_EXITED) {
    return absl::AbortedError(absl::StrCat("was killed by signal ", info.si_status));
  }
  if (info.si_status == 0) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat("exited with status ", info.si_status));
}

void Child::Reap() { waitpid(std::exchange(pid_, 0), nullptr, WNOHANG); }

}  // namespace tenon::tools
