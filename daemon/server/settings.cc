#include "daemon/server/settings.h"

#include "absl/strings/match.h"
#include "runtime/base/status.h"
#include "tenon/v1/config.pb.h"

namespace tenon {
namespace {

absl::StatusOr<Certificate> ReadCertificate(const v1::ServerTls& files,
                                            const std::filesystem::path& base,
                                            const std::optional<Certificate>& checked) {
  TENON_ASSIGN_OR_RETURN(Certificate certificate, Certificate::Read(files, base));
  if (certificate != checked) TENON_RETURN_IF_ERROR(certificate.Check());
  return certificate;
}

absl::StatusOr<ListenAddress> ReadListen(const v1::Config& config,
                                         const std::filesystem::path& base,
                                         const std::optional<ListenAddress>& flag) {
  TENON_ASSIGN_OR_RETURN(
      ListenAddress address,
      flag ? *flag
           : ListenAddress::Parse(config.listen().empty() ? DefaultAddress() : config.listen()));
  if (!flag && address.is_socket()) {
    return ListenAddress::Parse("unix:" + (base / address.path).lexically_normal().string());
  }
  const bool callers_known = !config.tokens().empty() || config.tls().has_client_ca_file();
  if (address.is_local() || (config.has_tls() && callers_known)) return address;
  return InvalidArgument("refusing to listen on ", address.ToString(),
                         ": an address other than a Unix socket or loopback needs TLS with a token "
                         "or client certificates; set `tls`, and `tokens` or `tls.client_ca_file`");
}

absl::StatusOr<ListenAddress> ReadMetrics(const v1::Config& config,
                                          const std::optional<ListenAddress>& flag) {
  const absl::StatusOr<ListenAddress> address =
      flag ? *flag : ListenAddress::Parse(config.metrics());
  if (address.ok() && !address->is_socket()) return address;
  return InvalidArgument("expected HOST:PORT, such as 127.0.0.1:9464");
}

// With `tokens`, the header is the daemon's own, and a tool would silently go without it.
void CheckForwarding(const v1::ToolSource& source, const ProblemSink& problems) {
  for (const std::string& key : source.forward_metadata()) {
    if (!absl::EqualsIgnoreCase(key, "authorization")) continue;
    (problems / "forward_metadata")
        .Add(
            "`authorization` holds a token of the daemon's, which is never forwarded; send the "
            "tool's credentials under another key");
  }
}

void CheckForwarding(const v1::Config& config, const ProblemSink& problems) {
  for (const auto& [name, source] : config.tools()) {
    CheckForwarding(source, problems / "tools" / name);
  }
  for (const auto& [id, agent] : config.agents()) {
    for (int i = 0; i < agent.tools_size(); ++i) {
      CheckForwarding(agent.tools(i), problems / "agents" / id / "tools" / i);
    }
  }
}

}  // namespace

Credentials Credentials::Read(const v1::Config& config, const std::filesystem::path& base,
                              const Credentials* before, const ProblemSink& problems) {
  Credentials credentials;
  if (!config.tokens().empty())
    credentials.tokens = Tokens::Read(config, base, problems / "tokens");
  if (!config.has_tls()) return credentials;
  if (before != nullptr) credentials.certificate = before->certificate;
  absl::StatusOr<Certificate> read = ReadCertificate(config.tls(), base, credentials.certificate);
  if ((problems / "tls").Check(read.status())) credentials.certificate = *std::move(read);
  return credentials;
}

ServerSettings ServerSettings::Read(const v1::Config& config, const std::filesystem::path& base,
                                    const AddressFlags& flags, const ProblemSink& problems) {
  ServerSettings settings{.credentials = Credentials::Read(config, base, nullptr, problems)};
  const absl::StatusOr<ListenAddress> listen = ReadListen(config, base, flags.listen);
  if ((problems / "listen").Check(listen.status())) settings.listen = *listen;
  if (flags.metrics || !config.metrics().empty()) {
    const absl::StatusOr<ListenAddress> metrics = ReadMetrics(config, flags.metrics);
    if ((problems / "metrics").Check(metrics.status())) settings.metrics = *metrics;
  }
  if (!config.tokens().empty()) CheckForwarding(config, problems);
  return settings;
}

void CheckReload(const v1::Config& running, const v1::Config& next, const ProblemSink& problems) {
  const auto fixed = [&](const char* key, auto part) {
    if (part(running) != part(next)) (problems / key).Add("this change needs a restart");
  };
  using Config = const v1::Config&;
  fixed("listen", [](Config config) { return config.listen(); });
  fixed("metrics", [](Config config) { return config.metrics(); });
  fixed("workers", [](Config config) { return config.workers(); });
  fixed("lease_time", [](Config config) { return config.lease_time().SerializeAsString(); });
  fixed("retention", [](Config config) { return config.retention().SerializeAsString(); });
  // A file that is caught half written must not open the daemon to everyone.
  fixed("tokens", [](Config config) { return config.tokens().empty(); });
  fixed("tls", [](Config config) {
    return std::pair(config.has_tls(), config.tls().has_client_ca_file());
  });
}

}  // namespace tenon
