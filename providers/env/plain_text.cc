#include "providers/env/plain_text.h"

#include <arpa/inet.h>
#include <fnmatch.h>

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "providers/env/variable.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon {
namespace {

constexpr char kHostsVariable[] = "TENON_PLAINTEXT_HOSTS";

std::string HostOf(std::string_view address) {
  if (!address.ends_with(']')) address = address.substr(0, address.rfind(':'));
  return absl::AsciiStrToLower(Absl(address));
}

bool IsListed(const std::string& address) {
  const std::string list = Variable(kHostsVariable);
  for (const auto entry : absl::StrSplit(list, absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty())) {
    // A bracket belongs to an IPv6 address.
    const std::string glob = absl::StrReplaceAll(entry, {{"[", "\\["}});
    for (const std::string& name : {HostOf(address), address}) {
      if (fnmatch(glob.c_str(), name.c_str(), FNM_CASEFOLD) == 0) return true;
    }
  }
  return false;
}

}  // namespace

bool IsLoopback(std::string_view address) {
  const std::string host = HostOf(address);
  in_addr ipv4{};
  if (inet_pton(AF_INET, host.c_str(), &ipv4) == 1) return ntohl(ipv4.s_addr) >> 24 == 127;
  return host == "localhost" || host == "[::1]";
}

bool IsThisMachine(std::string_view address) {
  return IsLoopback(address) || HostOf(address) == "0.0.0.0" || HostOf(address) == "[::]";
}

absl::Status CheckPlainText(std::string_view address, std::string_view what,
                            std::string_view to_get_tls) {
  if (IsThisMachine(address) || IsListed(std::string(address))) return absl::OkStatus();
  return InvalidArgument("refusing to send ", Absl(what), " to ", ToUtf8(address),
                         " in plain text: ", Absl(to_get_tls),
                         " or, if the network between is safe, list the host in ", kHostsVariable);
}

}  // namespace tenon
