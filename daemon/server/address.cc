#include "daemon/server/address.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "providers/env/plain_text.h"
#include "runtime/base/status.h"

namespace tenon {
namespace {

std::filesystem::path DefaultFolder() {
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");
  if (runtime != nullptr && *runtime == '/') return std::filesystem::path(runtime) / "tenon";
  return absl::StrCat("/tmp/tenon-", geteuid());
}

bool Accepts(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const bool accepts =
      connect(probe, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 || errno == EAGAIN;
  close(probe);
  return accepts;
}

}  // namespace

std::string DefaultAddress() { return "unix:" + (DefaultFolder() / "tenon.sock").string(); }

absl::StatusOr<ListenAddress> ListenAddress::Parse(const std::string& text) {
  absl::string_view rest = text;
  if (absl::ConsumePrefix(&rest, "unix://") || absl::ConsumePrefix(&rest, "unix:")) {
    if (rest.empty() || rest.size() >= sizeof sockaddr_un::sun_path) {
      return InvalidArgument("a socket's path must have 1 to 107 bytes: ", text);
    }
    return ListenAddress{.path = std::string(rest)};
  }
  const size_t colon = text.rfind(':');
  ListenAddress address{.host = text.substr(0, colon)};
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(text.substr(colon + 1), &address.port) || address.port < 0 ||
      address.port > 65535) {
    return InvalidArgument("\"", text, "\" is neither unix:PATH nor HOST:PORT");
  }
  return address;
}

bool ListenAddress::is_local() const { return is_socket() || IsLoopback(ToString()); }

std::string ListenAddress::ToString() const {
  return is_socket() ? absl::StrCat("unix:", path) : absl::StrCat(host, ":", port);
}

absl::Status PrepareSocket(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  struct stat info{};
  if (!folder.empty() && mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    return InvalidArgument("cannot make the folder ", folder.string(), ": ", std::strerror(errno));
  }
  // Whoever owns the folder could put a socket of their own in the daemon's place.
  if (folder == DefaultFolder() &&
      (lstat(folder.c_str(), &info) != 0 || info.st_uid != geteuid())) {
    return InvalidArgument(folder.string(),
                           " belongs to another user; choose a path with --listen");
  }
  if (lstat(path.c_str(), &info) != 0) return absl::OkStatus();
  if (!S_ISSOCK(info.st_mode)) return InvalidArgument(path, " exists and is not a socket");
  if (Accepts(path)) return InvalidArgument("another program is listening on ", path);
  return absl::OkStatus();
}

}  // namespace tenon
