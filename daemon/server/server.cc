#include "daemon/server/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <sys/stat.h>

#include "daemon/server/address.h"
#include "daemon/server/front_desk.h"
#include "daemon/server/services.h"
#include "runtime/base/status.h"

namespace tenon {
namespace {

constexpr int kMaxRequestBytes = 64 << 20;

void Tune(grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  // With SO_REUSEPORT, a second daemon on the same port would silently take half of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // A run can be quiet for minutes, and the default policy drops clients that ping meanwhile.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
}

class GrpcServer : public Server {
 public:
  explicit GrpcServer(Engine& engine) : desk_(engine) {}

  ~GrpcServer() override {
    if (server_ == nullptr) return;
    server_->GetHealthCheckService()->Shutdown();
    desk_.engine().Drain(Duration::zero());
    // Long enough for the last events to leave; a caller that does not read them is cut off.
    server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
  }

  absl::Status Listen(ListenAddress address) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    Tune(builder);
    for (const auto make : {MakeAgentService, MakeCollectionService, MakeCompletionService,
                            MakeConversationService, MakeSchemaService}) {
      builder.RegisterService(services_.emplace_back(make(desk_)).get());
    }
    builder.AddListeningPort(address.ToString(), grpc::InsecureServerCredentials(), &address.port);

    // The socket must never exist with wider permissions, not even for a moment.
    const mode_t mask = umask(S_IRWXG | S_IRWXO | S_IXUSR);
    const std::string wanted = address.ToString();
    server_ = builder.BuildAndStart();
    umask(mask);
    if (server_ == nullptr) return InvalidArgument("cannot listen on ", wanted, "; is it in use?");
    address_ = address.ToString();
    desk_.engine().StartDuties();
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }

 private:
  const FrontDesk desk_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(Engine& engine, const std::string& listen) {
  TENON_ASSIGN_OR_RETURN(const ListenAddress address,
                         ListenAddress::Parse(listen.empty() ? DefaultAddress() : listen));
  if (!address.is_local()) {
    return InvalidArgument("refusing to listen on ", listen,
                           ": an address other than a Unix socket or loopback needs TLS with a "
                           "token or client certificates");
  }
  if (address.is_socket()) TENON_RETURN_IF_ERROR(PrepareSocket(address.path));
  auto server = std::make_unique<GrpcServer>(engine);
  TENON_RETURN_IF_ERROR(server->Listen(address));
  return server;
}

}  // namespace tenon
