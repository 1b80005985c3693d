#include "daemon/cli/remote.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "daemon/server/address.h"
#include "daemon/server/tokens.h"
#include "providers/env/plain_text.h"
#include "providers/yaml/file.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon::cli {
namespace {

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> Tls(const ConnectArguments& arguments) {
  grpc::SslCredentialsOptions pem;
  if (!arguments.ca_file.empty()) {
    TENON_ASSIGN_OR_RETURN(pem.pem_root_certs, ReadFile(arguments.ca_file));
    // gRPC would fall back on the system's authorities.
    if (pem.pem_root_certs.empty()) return InvalidArgument(arguments.ca_file, " is empty");
  }
  if (!arguments.cert_file.empty()) {
    TENON_ASSIGN_OR_RETURN(pem.pem_cert_chain, ReadFile(arguments.cert_file));
    TENON_ASSIGN_OR_RETURN(pem.pem_private_key, ReadFile(arguments.key_file));
    // gRPC aborts if it gets only one of the two.
    if (pem.pem_cert_chain.empty() || pem.pem_private_key.empty()) {
      return InvalidArgument("the file of --cert-file or --key-file is empty");
    }
  }
  return grpc::SslCredentials(pem);
}

}  // namespace

absl::StatusOr<Remote> Remote::Open(const ConnectArguments& arguments) {
  Remote remote;
  remote.address_ = arguments.address.empty() ? DefaultAddress() : arguments.address;
  const bool tls = arguments.tls || !arguments.ca_file.empty() || !arguments.cert_file.empty() ||
                   !arguments.server_name.empty();
  if (!arguments.token_file.empty()) {
    const absl::StatusOr<ListenAddress> address = ListenAddress::Parse(remote.address_);
    if (!tls && !(address.ok() && address->is_socket())) {
      TENON_RETURN_IF_ERROR(CheckPlainText(remote.address_, "a token", "add --tls"));
    }
    TENON_ASSIGN_OR_RETURN(const auto tokens, ReadTokenFile(arguments.token_file));
    remote.token_ = tokens.front();
  }

  grpc::ChannelArguments settings;
  settings.SetMaxReceiveMessageSize(-1);
  // The proxy variables are there for providers.
  settings.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (!arguments.server_name.empty()) settings.SetSslTargetNameOverride(arguments.server_name);
  TENON_ASSIGN_OR_RETURN(const auto credentials,
                         tls ? Tls(arguments) : grpc::InsecureChannelCredentials());
  remote.channel_ = grpc::CreateCustomChannel(remote.address_, credentials, settings);
  return remote;
}

void Remote::Prepare(grpc::ClientContext& call, Instant deadline) const {
  if (!token_.empty()) call.AddMetadata("authorization", "Bearer " + token_);
  if (deadline == kNever) return;
  call.set_deadline(std::chrono::system_clock::now() +
                    (deadline - std::chrono::steady_clock::now()));
}

absl::Status Remote::Explain(const grpc::Status& status) const {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  const std::string message = ToUtf8(status.error_message());
  if (code == absl::StatusCode::kUnavailable) {
    return {code, absl::StrCat("cannot reach a daemon at ", address_,
                               "; is `tenon serve` listening there, and do the TLS options fit? (",
                               message, ")")};
  }
  if (code == absl::StatusCode::kUnauthenticated && token_.empty()) {
    return {code, "the daemon needs a token; give one with --token-file"};
  }
  return {code, message.empty() ? absl::StatusCodeToString(code) : message};
}

}  // namespace tenon::cli
