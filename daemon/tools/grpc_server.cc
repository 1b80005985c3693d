#include "daemon/tools/grpc_server.h"

#include <array>

#include "daemon/tools/definition.h"
#include "providers/io/loop.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon::tools {
namespace {

using std::chrono_literals::operator""ms;

// A call that may be repeated.
class Attempts : public Operation {
 public:
  Attempts(Loop& loop, const rpc::Channel& channel, rpc::Request request,
           Callback<GrpcServer::Answer> done)
      : loop_(loop), channel_(channel), request_(std::move(request)), done_(std::move(done)) {
    Send();
  }

 private:
  static constexpr std::array<Duration, 2> kPauses = {50ms, 250ms};

  void Send() {
    step_ = channel_.Call(loop_, request_, [this](GrpcServer::Answer answer) {
      const absl::Status& status = answer.status();
      if (absl::IsUnavailable(status) && !rpc::NeverConnected(status) &&
          retries_ < kPauses.size()) {
        step_ = loop_.After(kPauses[retries_++], [this] { Send(); });
      } else {
        std::exchange(done_, nullptr)(std::move(answer));
      }
    });
  }

  Loop& loop_;
  const rpc::Channel& channel_;
  const rpc::Request request_;
  Callback<GrpcServer::Answer> done_;
  size_t retries_ = 0;
  Pending step_;
};

}  // namespace

absl::StatusOr<GrpcServer> GrpcServer::From(const v1::ToolSource& config,
                                            const std::filesystem::path& base) {
  TENON_ASSIGN_OR_RETURN(HeaderPolicy headers, HeaderPolicy::From(config));
  const rpc::ChannelOptions options{.address = config.grpc(),
                                    .base = base,
                                    .tls = config.has_tls() ? &config.tls() : nullptr,
                                    .connect_timeout = ConnectTimeout(config)};
  TENON_ASSIGN_OR_RETURN(rpc::Channel channel, rpc::Channel::Make(options));
  return GrpcServer(ServerName(config), std::move(channel), std::move(headers),
                    FromProto(config.refresh_interval(), std::chrono::minutes(1)));
}

Pending GrpcServer::Ask(Loop& loop, std::string method, std::string body,
                        Callback<Answer> done) const {
  rpc::Request request{std::move(method), std::move(body), kNever, headers_.fixed()};
  return std::make_unique<Attempts>(loop, channel_, std::move(request), std::move(done));
}

Pending GrpcServer::Call(Loop& loop, const ToolInvocation& call, std::string method,
                         std::string body, Callback<Answer> done) const {
  rpc::Request request{std::move(method), std::move(body), call.deadline, headers_.For(call)};
  request.metadata.insert(request.metadata.end(), headers_.fixed().begin(), headers_.fixed().end());
  if (!call.tool.idempotent) return channel_.Call(loop, std::move(request), std::move(done));
  return std::make_unique<Attempts>(loop, channel_, std::move(request), std::move(done));
}

v1::ToolResult GrpcServer::Failure(const absl::Status& status) const {
  constexpr size_t kMaxMessageBytes = 4096;
  std::string error = absl::StrCat(absl::StatusCodeToString(status.code()), ": ");
  if (absl::IsUnavailable(status)) absl::StrAppend(&error, "tool server \"", name_, "\": ");
  if (absl::IsDeadlineExceeded(status)) error += "the call timed out: ";
  return ErrorResult(error.append(Head(Std(status.message()), kMaxMessageBytes)));
}

}  // namespace tenon::tools
