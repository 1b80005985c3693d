#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "daemon/rpc/channel.h"
#include "daemon/tools/catalog.h"
#include "daemon/tools/headers.h"
#include "runtime/contracts/tool.h"
#include "tenon/v1/tool.pb.h"

namespace tenon::tools {

// The server of a `grpc` source. Safe to share between threads. It must outlive its Pendings.
class GrpcServer {
 public:
  using Answer = absl::StatusOr<std::string>;

  static absl::StatusOr<GrpcServer> From(const v1::ToolSource& config,
                                         const std::filesystem::path& base);

  // A request that only reads, and belongs to no run.
  Pending Ask(Loop& loop, std::string method, std::string body, Callback<Answer> done) const;

  // A request on behalf of a tool call, with its deadline and metadata. It is sent again after
  // UNAVAILABLE only if the tool is idempotent.
  Pending Call(Loop& loop, const ToolInvocation& call, std::string method, std::string body,
               Callback<Answer> done) const;

  // A failed call in words for the model.
  v1::ToolResult Failure(const absl::Status& status) const;

  uint64_t Connection() const { return channel_.Connection(); }

  // What the server has just said of its tools. It expires, because a proxy keeps one connection
  // open while the servers behind it are replaced.
  Listing Listed(std::string bytes) const {
    return {std::move(bytes), Connection(), Loop::Now() + refresh_interval_};
  }

 private:
  GrpcServer(std::string name, rpc::Channel channel, HeaderPolicy headers,
             Duration refresh_interval)
      : name_(std::move(name)),
        channel_(std::move(channel)),
        headers_(std::move(headers)),
        refresh_interval_(refresh_interval) {}

  std::string name_;
  rpc::Channel channel_;
  HeaderPolicy headers_;
  Duration refresh_interval_;
};

}  // namespace tenon::tools
