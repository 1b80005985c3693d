#pragma once

#include <grpc/grpc_security.h>
#include <grpcpp/security/server_credentials.h>

#include <mutex>
#include <optional>

#include "daemon/server/certificate.h"

namespace tenon {

// TLS credentials whose certificate can change while the server runs. gRPC's own file watcher would
// take up a certificate whose key has not been written yet, and cannot be told of other files. It
// must outlive the server.
class RotatingTls : public grpc::ServerCredentials {
 public:
  explicit RotatingTls(const Certificate& first);
  ~RotatingTls() override;

  // For the handshakes that follow. From any thread.
  void Use(const Certificate& next);

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override {}

 private:
  static grpc_ssl_certificate_config_reload_status Fetch(
      void* self, grpc_ssl_server_certificate_config** config);
  int AddPortToServer(const std::string& address, grpc_server* server) override;

  std::mutex mutex_;
  std::optional<Certificate> next_;
  grpc_server_credentials* credentials_;
};

}  // namespace tenon
