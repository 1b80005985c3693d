#include "daemon/store/postgres_url.h"

#include <libpq-fe.h>

#include <memory>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"
#include "providers/env/plain_text.h"
#include "runtime/base/status.h"

namespace tenon::sql {
namespace {

using Options = std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)>;

// libpq ends a password at its first "@" or "/", and would quote the rest as a host, a port or a
// database in its errors. Such a URL has an "@" after that point, outside any query parameter.
bool SpillsPassword(std::string_view url) {
  url.remove_prefix(url.find("//") + 2);
  const size_t end = url.find_first_of("@/");
  if (end == std::string_view::npos) return false;
  const size_t at = url.find('@', end + 1);
  const size_t query = url.find('?', end);
  return at != std::string_view::npos && (at < query || at < url.find('=', query));
}

// From the URL, or else from libpq's variables and defaults.
std::string Setting(const Options& given, const Options& defaults, std::string_view keyword) {
  for (const PQconninfoOption* option : {given.get(), defaults.get()}) {
    for (; option != nullptr && option->keyword != nullptr; ++option) {
      if (option->keyword == keyword && option->val != nullptr) return option->val;
    }
  }
  return "";
}

// libpq's default, `prefer`, falls back to plain text for anyone who answers in the server's place.
absl::Status CheckEncryption(const Options& options) {
  const Options defaults(PQconndefaults(), PQconninfoFree);
  const std::string mode = Setting(options, defaults, "sslmode");
  if (mode == "require" || mode.starts_with("verify-")) return absl::OkStatus();
  std::string list = Setting(options, defaults, "hostaddr");
  if (list.empty()) list = Setting(options, defaults, "host");
  const std::vector<std::string> hosts = absl::StrSplit(list, ',');
  const std::vector<std::string> ports = absl::StrSplit(Setting(options, defaults, "port"), ',');
  for (size_t i = 0; i < hosts.size(); ++i) {
    const std::string& host = hosts[i];
    const bool is_socket = host.empty() || host[0] == '/' || host[0] == '@';
    if (is_socket) continue;
    const std::string& port = ports[i % ports.size()];
    TENON_RETURN_IF_ERROR(
        CheckPlainText(absl::StrCat(host.find(':') == host.npos ? host : "[" + host + "]", ":",
                                    port.empty() ? "5432" : port),
                       "stored data", "add sslmode=verify-full to the URL"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckPostgresUrl(const std::string& url) {
  // libpq's explanation would quote the URL.
  const Options options(PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  if (options == nullptr || SpillsPassword(url)) {
    return InvalidArgument(
        "the PostgreSQL URL is malformed or has an unknown parameter; write "
        "postgresql://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode any @, /, ? or % in "
        "those parts");
  }
  return CheckEncryption(options);
}

}  // namespace tenon::sql
