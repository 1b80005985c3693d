#include "providers/http/easy.h"

#include <sys/socket.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "providers/env/plain_text.h"
#include "providers/env/variable.h"
#include "providers/http/url.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon::http {
namespace {

constexpr long kConnectSeconds = 20;
constexpr long kSmallestUploadBuffer = 16L * 1024;

bool IsToken(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) ||
           std::string_view("!#$%&'*+-.^_`|~").find(c) != std::string_view::npos;
  });
}

bool HasControlCharacter(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return c != '\t' && absl::ascii_iscntrl(c); });
}

// libcurl's own sockets would be inherited by the programs that tools start.
curl_socket_t OpenSocket(void* /*unused*/, curlsocktype /*purpose*/, curl_sockaddr* address) {
  return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

void SetTrust(CURL* handle, const std::string& ca_file) {
  const std::string usual_file = Variable("SSL_CERT_FILE");
  // Debian's default directory repeats its default file, and any directory stops libcurl from
  // sharing the parsed certificates between connections: 25 ms and 900 KB for each.
  const std::string usual_directory = Variable("SSL_CERT_DIR");
  const char* directory = usual_directory.empty() ? nullptr : usual_directory.c_str();
  curl_easy_setopt(handle, CURLOPT_PROXY_CAPATH, directory);
  if (!usual_file.empty()) curl_easy_setopt(handle, CURLOPT_PROXY_CAINFO, usual_file.c_str());
  curl_easy_setopt(handle, CURLOPT_CAPATH, ca_file.empty() ? directory : nullptr);
  const std::string& file = ca_file.empty() ? usual_file : ca_file;
  if (!file.empty()) curl_easy_setopt(handle, CURLOPT_CAINFO, file.c_str());
}

// Keeps the credentials of an http:// request off the network, whoever made it.
absl::Status ProtectPlainText(Request& request) {
  TENON_ASSIGN_OR_RETURN(const Url url, ParseUrl(request.url));
  // A proxy would read what was never meant to leave this machine.
  request.direct |= IsThisMachine(url.host);
  if (request.direct || (url.secret.empty() && Find(request.headers, "authorization").empty())) {
    return absl::OkStatus();
  }
  return CheckFitForSecrets(url);
}

void SetConnection(CURL* handle, const Request& request, bool tls) {
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  // Otherwise cancelling a request blocks until its DNS look-up ends.
  curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
  curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, &OpenSocket);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE, kSmallestUploadBuffer);
  curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  curl_easy_setopt(handle, CURLOPT_HTTP_VERSION,
                   long{tls ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_1_1});
  // A burst waits to learn whether the first connection multiplexes, rather than open one each.
  curl_easy_setopt(handle, CURLOPT_PIPEWAIT, long{tls});
  if (request.direct) curl_easy_setopt(handle, CURLOPT_PROXY, "");
  SetTrust(handle, request.ca_file);
}

absl::StatusCode CodeOf(CURLcode result) {
  switch (result) {
    case CURLE_URL_MALFORMAT:
      return absl::StatusCode::kInvalidArgument;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_UNSUPPORTED_PROTOCOL:
      return absl::StatusCode::kFailedPrecondition;
    default:
      return absl::StatusCode::kUnavailable;
  }
}

}  // namespace

absl::Status Easy::Prepare(Request request) {
  const bool tls = absl::StartsWithIgnoreCase(request.url, "https://");
  if (!tls && !absl::StartsWithIgnoreCase(request.url, "http://")) {
    return InvalidArgument("the URL must start with http:// or https://");
  }
  if (HasControlCharacter(request.url)) return InvalidArgument("the URL has a control character");
  if (!IsToken(request.method)) return InvalidArgument("the HTTP method is not valid");
  if (!tls) TENON_RETURN_IF_ERROR(ProtectPlainText(request));
  handle_.reset(curl_easy_init());
  if (!handle_) return absl::ResourceExhaustedError("out of memory");
  TENON_RETURN_IF_ERROR(SetHeaders(request.headers));

  curl_easy_setopt(get(), CURLOPT_ERRORBUFFER, error_.data());
  curl_easy_setopt(get(), CURLOPT_URL, request.url.c_str());
  // A signature covers the path as it is written.
  curl_easy_setopt(get(), CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(get(), CURLOPT_USERAGENT, "tenon");
  SetConnection(get(), request, tls);

  body_ = std::move(request.body);
  if (request.method == "POST" || !body_.empty()) {
    curl_easy_setopt(get(), CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body_.size()));
    curl_easy_setopt(get(), CURLOPT_POSTFIELDS, body_.data());
  }
  if (request.method == "HEAD") curl_easy_setopt(get(), CURLOPT_NOBODY, 1L);
  curl_easy_setopt(get(), CURLOPT_CUSTOMREQUEST, request.method.c_str());
  return absl::OkStatus();
}

absl::Status Easy::SetHeaders(const Headers& headers) {
  // "Name:" removes one of libcurl's own headers, and "Name;" sends an empty one.
  headers_.reset(curl_slist_append(nullptr, "Expect:"));
  for (const auto& [name, value] : headers) {
    if (!IsToken(name)) {
      // What follows a colon may be a secret that was typed into the name.
      return InvalidArgument("the header name \"", absl::CEscape(name.substr(0, name.find(':'))),
                             "\" has a character that HTTP forbids");
    }
    if (HasControlCharacter(value)) {
      return InvalidArgument("the value of header ", name,
                             " has a line break or another control character");
    }
    const absl::string_view text = absl::StripAsciiWhitespace(value);
    const std::string line = absl::StrCat(name, text.empty() ? ";" : ": ", text);
    if (!headers_ || curl_slist_append(headers_.get(), line.c_str()) == nullptr) {
      return absl::ResourceExhaustedError("out of memory");
    }
  }
  curl_easy_setopt(get(), CURLOPT_HTTPHEADER, headers_.get());
  return absl::OkStatus();
}

absl::Status Easy::Explain(CURLcode result) const {
  if (result == CURLE_OK) return absl::OkStatus();
  std::string_view detail = error_.data();
  // libcurl quotes a proxy URL that it cannot use, password and all.
  if (detail.starts_with("Unsupported proxy")) {
    return absl::FailedPreconditionError("a proxy variable such as HTTPS_PROXY is not a valid URL");
  }
  if (detail.empty()) detail = curl_easy_strerror(result);
  return {CodeOf(result), ToUtf8(detail)};
}

}  // namespace tenon::http
