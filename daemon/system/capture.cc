#include "daemon/system/capture.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "providers/yaml/file.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon {
namespace {

using Clock = std::chrono::steady_clock;

// One output stream of the program.
struct Pipe {
  Pipe() { ok = pipe2(ends.data(), O_CLOEXEC) == 0; }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    Close(0);
    Close(1);
  }

  void Close(size_t end) {
    if (ends[end] >= 0) close(std::exchange(ends[end], -1));
  }

  void ReadSome() {
    std::array<char, 16384> buffer;
    const ssize_t count = read(ends[0], buffer.data(), buffer.size());
    if (count > 0) text.append(buffer.data(), count);
    if (count == 0) Close(0);
  }

  std::array<int, 2> ends = {-1, -1};
  bool ok;
  std::string text;
};

absl::StatusOr<pid_t> Spawn(const std::vector<std::string>& argv,
                            const std::filesystem::path& folder, Pipe& output, Pipe& errors) {
  std::vector<char*> pointers;
  pointers.reserve(argv.size() + 1);
  for (const std::string& word : argv) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.ends[1], STDERR_FILENO);
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());

  // The program must not inherit the signals that this process ignores or blocks.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int error = output.ok && errors.ok ? posix_spawnp(&pid, pointers[0], &actions, &attributes,
                                                          pointers.data(), environ)
                                           : EMFILE;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  output.Close(1);
  errors.Close(1);
  if (error == 0) return pid;
  return InvalidArgument("cannot run ", argv[0], ": ", std::generic_category().message(error));
}

// Collects the program's output and reaps it. Says what went wrong, if anything did.
std::string Await(pid_t pid, Pipe& output, Pipe& errors, Duration timeout) {
  absl::Cleanup stop = [pid] {
    kill(-pid, SIGKILL);
    waitpid(pid, nullptr, 0);
  };
  const Instant deadline = Clock::now() + timeout;
  int status = 0;
  while (true) {
    const bool open = output.ends[0] >= 0 || errors.ends[0] >= 0;
    if (!open && waitpid(pid, &status, WNOHANG) != 0) break;
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (left.count() <= 0) return "did not finish within " + Describe(timeout);
    std::array<pollfd, 2> ready = {{{output.ends[0], POLLIN, 0}, {errors.ends[0], POLLIN, 0}}};
    poll(ready.data(), ready.size(), open ? static_cast<int>(left.count()) : 1);
    if (ready[0].revents != 0) output.ReadSome();
    if (ready[1].revents != 0) errors.ReadSome();
    if (output.text.size() + errors.text.size() > kMaxFileBytes) {
      return absl::StrCat("printed more than the limit of ", kMaxFileBytes, " bytes");
    }
  }
  std::move(stop).Cancel();
  if (WIFSIGNALED(status)) return absl::StrCat("was killed by signal ", WTERMSIG(status));
  return status == 0 ? "" : absl::StrCat("exited with status ", WEXITSTATUS(status));
}

}  // namespace

absl::StatusOr<std::string> CaptureOutput(const std::vector<std::string>& argv,
                                          const std::filesystem::path& folder, Duration timeout) {
  if (argv.empty()) return InvalidArgument("the command is empty");
  Pipe output;
  Pipe errors;
  TENON_ASSIGN_OR_RETURN(const pid_t pid, Spawn(argv, folder, output, errors));
  const std::string failure = Await(pid, output, errors, timeout);
  if (failure.empty()) return std::move(output.text);
  const std::string said = ToUtf8(Tail(Std(absl::StripAsciiWhitespace(errors.text)), 1000));
  return InvalidArgument(argv[0], " ", failure, said.empty() ? "" : ": ", said);
}

}  // namespace tenon
