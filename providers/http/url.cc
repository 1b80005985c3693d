#include "providers/http/url.h"

#include <curl/curl.h>

#include <memory>

#include "absl/strings/match.h"
#include "providers/env/plain_text.h"
#include "providers/http/easy.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon::http {

absl::StatusOr<Url> ParseUrl(const std::string& text, std::string_view source) {
  if (!absl::StartsWithIgnoreCase(text, "http://") &&
      !absl::StartsWithIgnoreCase(text, "https://")) {
    return InvalidArgument(Absl(source), " must be a URL that starts with http:// or https://");
  }
  const std::unique_ptr<CURLU, Calls<curl_url_cleanup>> handle(curl_url());
  const CURLUcode code = curl_url_set(handle.get(), CURLUPART_URL, text.c_str(), CURLU_PATH_AS_IS);
  if (code != CURLUE_OK) {
    return InvalidArgument(Absl(source), " is not a valid URL: ", curl_url_strerror(code));
  }
  const auto part = [&handle](CURLUPart which) {
    char* value = nullptr;
    curl_url_get(handle.get(), which, &value, CURLU_NO_DEFAULT_PORT);
    const std::unique_ptr<char, Calls<curl_free>> owner(value);
    return std::string(value == nullptr ? "" : value);
  };
  return Url{.scheme = part(CURLUPART_SCHEME),
             .secret = part(part(CURLUPART_PASSWORD).empty() ? CURLUPART_USER : CURLUPART_PASSWORD),
             .host = part(CURLUPART_HOST),
             .port = part(CURLUPART_PORT),
             .origin = text.substr(0, text.find_first_of("/?#", text.find("//") + 2)),
             .path = part(CURLUPART_PATH),
             .query = part(CURLUPART_QUERY)};
}

absl::Status CheckFitForSecrets(const Url& url) {
  if (url.scheme == "https") return absl::OkStatus();
  return CheckPlainText(url.address(), "credentials", "use https://");
}

}  // namespace tenon::http
