#include "providers/yaml/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "runtime/base/status.h"

namespace tenon {
namespace {

absl::Status LastError() { return InvalidArgument(std::generic_category().message(errno)); }

}  // namespace

absl::StatusOr<std::string> ReadToEnd(int descriptor, size_t limit) {
  std::string bytes;
  std::array<char, 16384> buffer;
  while (bytes.size() <= limit) {
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count == 0) return bytes;
    if (count > 0) bytes.append(buffer.data(), count);
    if (count < 0 && errno != EINTR) return LastError();
  }
  return InvalidArgument("it is larger than the limit of ", limit, " bytes");
}

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t limit) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  absl::StatusOr<std::string> bytes = descriptor < 0 ? LastError() : ReadToEnd(descriptor, limit);
  if (descriptor >= 0) close(descriptor);
  if (!bytes.ok()) return Within("cannot read " + path.string(), bytes.status());
  return bytes;
}

}  // namespace tenon
