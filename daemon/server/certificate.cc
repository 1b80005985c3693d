#include "daemon/server/certificate.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <memory>

#include "providers/yaml/file.h"
#include "runtime/base/status.h"
#include "tenon/v1/server.pb.h"

namespace tenon {
namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// The first object of its kind in `pem`; null if there is none.
template <typename T>
Owned<T> Decode(const std::string& pem, T* (*read)(BIO*, T**, pem_password_cb*, void*),
                void (*release)(T*)) {
  const Owned<BIO> input(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_vfree);
  // Without this, OpenSSL would ask the terminal.
  pem_password_cb* no_passphrase = [](char*, int, int, void*) { return -1; };
  return {read(input.get(), nullptr, no_passphrase, nullptr), release};
}

absl::StatusOr<std::string> ReadPem(const char* key, const std::string& file,
                                    const std::filesystem::path& base) {
  if (file.empty()) return InvalidArgument("`", key, "` must name a file");
  if (std::error_code ignored; std::filesystem::is_other(base / file, ignored)) {
    return InvalidArgument(key, ": ", file, " must be a regular file, which can be read again");
  }
  const absl::StatusOr<std::string> text = ReadFile(base / file);
  if (!text.ok()) return Within(key, text.status());
  if (text->empty()) return InvalidArgument(key, ": ", file, " is empty");
  return text;
}

}  // namespace

absl::StatusOr<Certificate> Certificate::Read(const v1::ServerTls& files,
                                              const std::filesystem::path& base) {
  Certificate certificate;
  TENON_ASSIGN_OR_RETURN(certificate.chain, ReadPem("cert_file", files.cert_file(), base));
  TENON_ASSIGN_OR_RETURN(certificate.key, ReadPem("key_file", files.key_file(), base));
  if (files.has_client_ca_file()) {
    TENON_ASSIGN_OR_RETURN(certificate.client_authorities,
                           ReadPem("client_ca_file", files.client_ca_file(), base));
  }
  return certificate;
}

absl::Status Certificate::Check() const {
  const Owned<X509> leaf = Decode(chain, PEM_read_bio_X509, X509_free);
  if (!leaf) return InvalidArgument("cert_file has no PEM certificate");
  const Owned<EVP_PKEY> secret = Decode(key, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  if (!secret) return InvalidArgument("key_file has no PEM private key without a passphrase");
  if (X509_check_private_key(leaf.get(), secret.get()) != 1) {
    return InvalidArgument("key_file is not the key of cert_file's first certificate");
  }
  const Owned<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (SSL_CTX_use_certificate(context.get(), leaf.get()) != 1) {
    return InvalidArgument(
        "OpenSSL refuses cert_file: ",
        absl::NullSafeStringView(ERR_reason_error_string(ERR_peek_last_error())));
  }
  if (!client_authorities.empty() && !Decode(client_authorities, PEM_read_bio_X509, X509_free)) {
    return InvalidArgument("client_ca_file has no PEM certificate");
  }
  return absl::OkStatus();
}

}  // namespace tenon
