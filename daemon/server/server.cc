#include "daemon/server/server.h"

#include <grpc/grpc.h>
#include <grpc/support/log.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <sys/stat.h>

#include <thread>

#include "daemon/server/front_desk.h"
#include "daemon/server/reflection.h"
#include "daemon/server/rotating_tls.h"
#include "daemon/server/service_list.h"
#include "daemon/telemetry/log.h"
#include "runtime/base/status.h"

namespace tenon {
namespace {

constexpr int kMaxRequestBytes = 64 << 20;
// Long enough for the last events to leave; a caller that does not read them is cut off.
constexpr auto kFarewell = std::chrono::seconds(1);
constexpr auto kLull = std::chrono::milliseconds(25);

void Tune(grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  // gRPC inflates a whole message before it looks at its size, or Tenon at its token.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  // With SO_REUSEPORT, a second daemon on the same port would silently take half of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // A run can be quiet for minutes, and the default policy drops clients that ping meanwhile.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
}

// gRPC aborts right after some of its messages.
void LogForGrpc(gpr_log_func_args* entry) {
  using telemetry::Level;
  telemetry::LogLine(entry->severity == GPR_LOG_SEVERITY_ERROR ? Level::kError : Level::kInfo,
                     "grpc")
      .Add("problem", entry->message)
      .WriteNow();
}

class GrpcServer : public Server {
 public:
  explicit GrpcServer(Engine& engine) : desk_(engine) {}

  ~GrpcServer() override {
    if (server_ == nullptr) return;
    Drain(Duration::zero());
    server_->GetHealthCheckService()->Shutdown();
    // gRPC answers CANCELLED, which no client retries, to a call that crosses its GOAWAY. Closing
    // the connections gives UNAVAILABLE instead, and by then the last events have left.
    if (!AwaitLull()) grpc_server_cancel_all_calls(server_->c_server());
    server_->Shutdown(std::chrono::system_clock::now() + kFarewell);
  }

  absl::Status Listen(ListenAddress address, const Credentials& credentials) {
    if (credentials.certificate) tls_ = std::make_shared<RotatingTls>(*credentials.certificate);
    Use(credentials);
    grpc::EnableDefaultHealthCheckService(true);
    grpc::ServerBuilder builder;
    Tune(builder);
    for (const ServiceKind& kind : kServices) {
      builder.RegisterService(services_.emplace_back(kind.make(desk_)).get());
    }
    builder.RegisterCallbackGenericService(reflection_.get());
    const std::string wanted = address.ToString();
    builder.AddListeningPort(wanted, tls_ ? tls_ : grpc::InsecureServerCredentials(),
                             &address.port);

    // The socket must never exist with wider permissions, not even for a moment.
    const mode_t mask = umask(S_IRWXG | S_IRWXO | S_IXUSR);
    server_ = builder.BuildAndStart();
    umask(mask);
    if (server_ == nullptr) return InvalidArgument("cannot listen on ", wanted, "; is it in use?");
    gpr_set_log_function(LogForGrpc);
    address_ = address.ToString();
    server_->GetHealthCheckService()->SetServingStatus(kLiveness, true);
    SetReady(true);
    desk_.engine().StartDuties();
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }

  void Use(const Credentials& credentials) override {
    if (credentials.certificate) tls_->Use(*credentials.certificate);
    if (credentials.tokens) desk_.Require(std::make_shared<const Tokens>(*credentials.tokens));
  }

  void Drain(Duration grace) override {
    SetReady(false);
    desk_.engine().Drain(grace);
  }

 private:
  // False if calls keep coming for all of kFarewell.
  bool AwaitLull() const {
    for (int i = 0; i < kFarewell / kLull; ++i) {
      const uint64_t calls = desk_.calls();
      std::this_thread::sleep_for(kLull);
      if (desk_.calls() == calls) return true;
    }
    return false;
  }

  void SetReady(bool ready) {
    grpc::HealthCheckServiceInterface& health = *server_->GetHealthCheckService();
    health.SetServingStatus("", ready);
    for (const ServiceKind& kind : kServices) health.SetServingStatus(kind.name, ready);
  }

  FrontDesk desk_;
  std::shared_ptr<RotatingTls> tls_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  const std::unique_ptr<grpc::CallbackGenericService> reflection_ = MakeReflection(desk_);
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(Engine& engine,
                                                      const ServerSettings& settings) {
  if (settings.listen.is_socket()) TENON_RETURN_IF_ERROR(PrepareSocket(settings.listen.path));
  auto server = std::make_unique<GrpcServer>(engine);
  TENON_RETURN_IF_ERROR(server->Listen(settings.listen, settings.credentials));
  return server;
}

}  // namespace tenon
