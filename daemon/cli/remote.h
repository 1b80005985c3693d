#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "daemon/cli/commands.h"
#include "runtime/base/time.h"

namespace tenon::cli {

// A daemon that a command calls.
class Remote {
 public:
  // Reads the files that `arguments` name, and dials nothing.
  static absl::StatusOr<Remote> Open(const ConnectArguments& arguments);

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  // Gives a call its token and its deadline.
  void Prepare(grpc::ClientContext& call, Instant deadline = kNever) const;

  // The same code, with advice on what the user may have left out.
  absl::Status Explain(const grpc::Status& status) const;

 private:
  std::string address_;
  std::string token_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace tenon::cli
