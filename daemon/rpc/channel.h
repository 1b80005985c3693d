#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/base/pending.h"
#include "runtime/base/time.h"

namespace tenon::v1 {
class ClientTls;
}

namespace tenon::rpc {

inline constexpr int kMaxMessageBytes = 128 << 20;

using Headers = std::vector<std::pair<std::string, std::string>>;

// InvalidArgument names the first entry that gRPC cannot carry, and never quotes a value.
absl::Status CheckMetadata(const Headers& metadata);

struct Request {
  // `/package.Service/Method`.
  std::string method;
  // The serialized message.
  std::string body;
  Instant deadline = kNever;
  // With lower-case keys. The call fails if CheckMetadata does.
  Headers metadata;
};

struct ChannelOptions {
  // `HOST:PORT`, `unix:PATH`, or any other gRPC target.
  std::string address;
  // Where a relative socket or certificate path starts.
  std::filesystem::path base;
  // Null for plain text, which CheckPlainText must allow. Not used after Make returns.
  const v1::ClientTls* tls = nullptr;
  // How long a call waits for a server that is not up.
  Duration connect_timeout = std::chrono::seconds(5);
};

// Whether a call failed because `connect_timeout` passed, and so was never sent.
bool NeverConnected(const absl::Status& status);

// A connection to one gRPC server, made on first use and again whenever it is lost. Safe to share
// between threads. Its Pendings may outlive it.
class Channel {
 public:
  // Reads the certificates, and dials nothing.
  static absl::StatusOr<Channel> Make(const ChannelOptions& options);

  // Sends one message, never twice, and gives the serialized answer or the call's status, whose
  // message is valid UTF-8. Unavailable says why the server could not be reached.
  Pending Call(Loop& loop, Request request, Callback<absl::StatusOr<std::string>> done) const;

  // The same number for as long as one connection lasts, and a new one each time otherwise. What
  // was learnt from the server may be out of date once it changes.
  uint64_t Connection() const;

 private:
  struct Link;
  class Dial;

  explicit Channel(std::shared_ptr<Link> link) : link_(std::move(link)) {}

  std::shared_ptr<Link> link_;
};

}  // namespace tenon::rpc
