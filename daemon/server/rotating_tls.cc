#include "daemon/server/rotating_tls.h"

#include <grpc/grpc.h>

namespace tenon {

RotatingTls::RotatingTls(const Certificate& first)
    : next_(first),
      credentials_(grpc_ssl_server_credentials_create_with_options(
          grpc_ssl_server_credentials_create_options_using_config_fetcher(
              first.client_authorities.empty()
                  ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                  : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY,
              Fetch, this))) {}

RotatingTls::~RotatingTls() { grpc_server_credentials_release(credentials_); }

void RotatingTls::Use(const Certificate& next) {
  const std::lock_guard lock(mutex_);
  next_ = next;
}

// gRPC asks before every handshake.
grpc_ssl_certificate_config_reload_status RotatingTls::Fetch(
    void* self, grpc_ssl_server_certificate_config** config) {
  RotatingTls& tls = *static_cast<RotatingTls*>(self);
  const std::lock_guard lock(tls.mutex_);
  if (!tls.next_) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
  const grpc_ssl_pem_key_cert_pair pair = {tls.next_->key.c_str(), tls.next_->chain.c_str()};
  // gRPC aborts without authorities, even where it asks no client for a certificate.
  const std::string& roots =
      tls.next_->client_authorities.empty() ? tls.next_->chain : tls.next_->client_authorities;
  *config = grpc_ssl_server_certificate_config_create(roots.c_str(), &pair, 1);
  tls.next_.reset();
  return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
}

int RotatingTls::AddPortToServer(const std::string& address, grpc_server* server) {
  return grpc_server_add_http2_port(server, address.c_str(), credentials_);
}

}  // namespace tenon
