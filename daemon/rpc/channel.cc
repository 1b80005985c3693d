#include "daemon/rpc/channel.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <atomic>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "providers/env/plain_text.h"
#include "providers/io/loop.h"
#include "providers/yaml/file.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "tenon/v1/tool.pb.h"

namespace tenon::rpc {
namespace {

using Answer = absl::StatusOr<std::string>;

constexpr const char* kNeverConnected = "tenon/never-connected";

// A socket's path is made absolute, so that it does not depend on the working directory.
absl::StatusOr<std::string> Target(const ChannelOptions& options) {
  constexpr size_t kMaxSocketPath = 107;
  absl::string_view path = options.address;
  if (path.empty()) return InvalidArgument("the address is empty");
  if (absl::StartsWith(path, "http://") || absl::StartsWith(path, "https://")) {
    return InvalidArgument("\"", path, "\" is a URL: write HOST:PORT, and add `tls: {}` for TLS");
  }
  if (!absl::ConsumePrefix(&path, "unix://") && !absl::ConsumePrefix(&path, "unix:")) {
    return options.address;
  }
  const std::string whole = std::filesystem::absolute(options.base / Std(path)).lexically_normal();
  if (whole.size() > kMaxSocketPath) {
    return InvalidArgument("the socket path ", whole, " is over ", kMaxSocketPath, " bytes");
  }
  // A target is a URI.
  return "unix:" + absl::StrReplaceAll(whole, {{"%", "%25"}, {"?", "%3F"}, {"#", "%23"}});
}

// Each HOST:PORT that a target names. A Unix socket has none.
std::vector<std::string> Addresses(absl::string_view target) {
  if (absl::StartsWith(target, "unix:") || absl::StartsWith(target, "unix-abstract:")) return {};
  for (const char* scheme : {"dns:", "ipv4:", "ipv6:"}) absl::ConsumePrefix(&target, scheme);
  return absl::StrSplit(target.substr(target.rfind('/') + 1), ',');
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> Credentials(
    const ChannelOptions& options) {
  if (options.tls == nullptr) {
    // Even without a token, calls carry the run's context and what the user said.
    for (const std::string& address : Addresses(options.address)) {
      TENON_RETURN_IF_ERROR(CheckPlainText(address, "gRPC calls", "add `tls: {}`"));
    }
    return grpc::InsecureChannelCredentials();
  }
  const v1::ClientTls& tls = *options.tls;
  if (tls.cert_file().empty() != tls.key_file().empty()) {
    return InvalidArgument("tls: `cert_file` and `key_file` go together");
  }
  grpc::SslCredentialsOptions pem;
  for (auto [file, text] : {std::pair{&tls.ca_file(), &pem.pem_root_certs},
                            std::pair{&tls.cert_file(), &pem.pem_cert_chain},
                            std::pair{&tls.key_file(), &pem.pem_private_key}}) {
    if (file->empty()) continue;
    TENON_ASSIGN_OR_RETURN(*text, ReadFile(options.base / *file));
    if (!absl::StrContains(*text, "-----BEGIN ")) {
      return InvalidArgument("tls: ", *file, " is not a PEM file");
    }
  }
  return grpc::SslCredentials(pem);
}

grpc::ChannelArguments Arguments(const ChannelOptions& options, const std::string& target) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  // A status may carry a long message or a stack trace.
  arguments.SetInt(GRPC_ARG_MAX_METADATA_SIZE, 1 << 20);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  // A retry policy published in DNS could repeat a call that is not idempotent.
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_CHANNELZ, 0);
  if (std::ranges::all_of(Addresses(target), IsThisMachine))
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (options.tls != nullptr && !options.tls->server_name().empty()) {
    arguments.SetSslTargetNameOverride(options.tls->server_name());
  } else if (absl::StartsWith(target, "unix")) {
    // gRPC 1.51 would send the socket's path, which stricter HTTP/2 servers refuse.
    arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, "localhost");
  }
  return arguments;
}

grpc::ByteBuffer ToBuffer(std::string bytes) {
  auto* owned = new std::string(std::move(bytes));
  const grpc::Slice slice(
      owned->data(), owned->size(), [](void* text) { delete static_cast<std::string*>(text); },
      owned);
  return {&slice, 1};
}

Answer ToAnswer(const grpc::Status& status, const grpc::ByteBuffer& response) {
  if (!status.ok()) {
    return absl::Status(static_cast<absl::StatusCode>(status.error_code()),
                        ToUtf8(status.error_message()));
  }
  std::vector<grpc::Slice> slices;
  if (!response.Dump(&slices).ok()) return absl::InternalError("the server sent no answer");
  std::string bytes;
  bytes.reserve(response.Length());
  for (const grpc::Slice& slice : slices) {
    bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  return bytes;
}

}  // namespace

// gRPC aborts the process when it is given metadata that fails this check.
absl::Status CheckMetadata(const Headers& metadata) {
  const auto in_key = [](unsigned char c) {
    return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '-' || c == '_' || c == '.';
  };
  for (const auto& [key, value] : metadata) {
    if (key.empty() || !std::ranges::all_of(key, in_key)) {
      return InvalidArgument("\"", ToUtf8(key), "\" is not a valid metadata key");
    }
    if (!key.ends_with("-bin") && !std::ranges::all_of(value, absl::ascii_isprint)) {
      return InvalidArgument("the value of \"", key, "\" is not printable ASCII");
    }
  }
  return absl::OkStatus();
}

bool NeverConnected(const absl::Status& status) {
  return status.GetPayload(kNeverConnected).has_value();
}

struct Channel::Link {
  Link(std::shared_ptr<grpc::Channel> made, Duration patience)
      : channel(std::move(made)), stub(channel), connect_timeout(patience) {}

  // A lost connection comes back only for a call, and every call asks this first, so `connection`
  // changes between any two connections.
  bool Connected() {
    if (channel->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_READY) return true;
    ++connection;
    return false;
  }

  // Fails at once if the last attempt to connect did.
  Pending Send(Loop& loop, Request request, Callback<Answer> done);

  std::shared_ptr<grpc::Channel> channel;
  grpc::GenericStub stub;
  Duration connect_timeout;
  std::atomic<uint64_t> connection = 0;
};

Pending Channel::Link::Send(Loop& loop, Request request, Callback<Answer> done) {
  struct Exchange {
    std::string method;
    grpc::ClientContext context;
    grpc::ByteBuffer request;
    grpc::ByteBuffer response;
    Callback<Answer> deliver;
  };
  auto exchange = std::make_shared<Exchange>();
  exchange->method = std::move(request.method);
  exchange->request = ToBuffer(std::move(request.body));
  for (const auto& [key, value] : request.metadata) exchange->context.AddMetadata(key, value);
  if (request.deadline != kNever) {
    exchange->context.set_deadline(std::chrono::system_clock::now() +
                                   (request.deadline - Loop::Now()));
  }
  auto [pending, deliver] = loop.Expect<Answer>(std::move(done), [weak = std::weak_ptr(exchange)] {
    if (const auto running = weak.lock()) running->context.TryCancel();
  });
  exchange->deliver = std::move(deliver);
  stub.UnaryCall(&exchange->context, exchange->method, grpc::StubOptions(), &exchange->request,
                 &exchange->response, [exchange](const grpc::Status& status) {
                   exchange->deliver(ToAnswer(status, exchange->response));
                 });
  return std::move(pending);
}

// Holds a call back until the server is up. It knocks with a harmless method, and any answer will
// do: gRPC's own wait_for_ready has no limit but the call's deadline, and hides why it waited.
class Channel::Dial : public Operation {
 public:
  Dial(Loop& loop, std::shared_ptr<Link> link, Request request, Callback<Answer> done)
      : loop_(loop),
        link_(std::move(link)),
        request_(std::move(request)),
        done_(std::move(done)),
        give_up_(std::min(request_.deadline, Loop::Now() + link_->connect_timeout)) {
    Knock();
  }

 private:
  static constexpr Duration kPause = std::chrono::milliseconds(50);

  void Knock() {
    step_ = link_->Send(loop_, {.method = "/grpc.health.v1.Health/Check", .deadline = give_up_},
                        [this](const Answer& answer) { OnKnock(answer.status()); });
  }

  void OnKnock(const absl::Status& status) {
    const bool silent = absl::IsDeadlineExceeded(status);
    if (link_->Connected() || !(silent || absl::IsUnavailable(status))) {
      step_ = link_->Send(loop_, std::move(request_), std::move(done_));
      return;
    }
    if (!silent) cause_ = std::string(status.message());
    if (Loop::Now() + kPause < give_up_) {
      step_ = loop_.After(kPause, [this] { Knock(); });
    } else {
      absl::Status failure = absl::UnavailableError("cannot connect: " + cause_);
      failure.SetPayload(kNeverConnected, {});
      std::exchange(done_, nullptr)(std::move(failure));
    }
  }

  Loop& loop_;
  std::shared_ptr<Link> link_;
  Request request_;
  Callback<Answer> done_;
  Instant give_up_;
  std::string cause_ = "the server does not answer";
  Pending step_;
};

absl::StatusOr<Channel> Channel::Make(const ChannelOptions& options) {
  TENON_ASSIGN_OR_RETURN(const std::string target, Target(options));
  TENON_ASSIGN_OR_RETURN(const auto credentials, Credentials(options));
  return Channel(std::make_shared<Link>(
      grpc::CreateCustomChannel(target, credentials, Arguments(options, target)),
      options.connect_timeout));
}

Pending Channel::Call(Loop& loop, Request request, Callback<Answer> done) const {
  if (absl::Status fault = CheckMetadata(request.metadata); !fault.ok()) {
    return loop.Soon([fault, done = std::move(done)]() mutable { done(fault); });
  }
  if (link_->Connected()) return link_->Send(loop, std::move(request), std::move(done));
  return std::make_unique<Dial>(loop, link_, std::move(request), std::move(done));
}

uint64_t Channel::Connection() const {
  link_->Connected();
  return link_->connection;
}

}  // namespace tenon::rpc
