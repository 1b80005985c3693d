#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace tenon {

// Where the daemon is asked to listen.
struct ListenAddress {
  // `unix:PATH` or `HOST:PORT`. InvalidArgument for anything else.
  static absl::StatusOr<ListenAddress> Parse(const std::string& text);

  bool is_socket() const { return !path.empty(); }
  // Whether only this machine can reach it.
  bool is_local() const;
  std::string ToString() const;

  std::string path;
  // An IPv6 address has its brackets.
  std::string host;
  int port = 0;
};

// A Unix socket in a folder of the current user's.
std::string DefaultAddress();

// Gets a socket's path ready: makes its folder, and refuses a path that is in use or is no socket.
absl::Status PrepareSocket(const std::string& path);

}  // namespace tenon
