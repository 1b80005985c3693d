#include "providers/http/url.h"

#include <curl/curl.h>

#include <memory>

#include "providers/http/easy.h"
#include "runtime/base/status.h"

namespace tenon::http {

absl::StatusOr<Url> ParseUrl(const std::string& text) {
  const std::unique_ptr<CURLU, Calls<curl_url_cleanup>> url(curl_url());
  const CURLUcode code = curl_url_set(url.get(), CURLUPART_URL, text.c_str(), CURLU_PATH_AS_IS);
  if (code != CURLUE_OK) return InvalidArgument("the URL is not valid: ", curl_url_strerror(code));
  const auto part = [&url](CURLUPart which) {
    char* value = nullptr;
    curl_url_get(url.get(), which, &value, CURLU_NO_DEFAULT_PORT);
    const std::unique_ptr<char, Calls<curl_free>> owner(value);
    return std::string(value == nullptr ? "" : value);
  };
  return Url{.scheme = part(CURLUPART_SCHEME),
             .host = part(CURLUPART_HOST),
             .port = part(CURLUPART_PORT),
             .path = part(CURLUPART_PATH),
             .query = part(CURLUPART_QUERY)};
}

}  // namespace tenon::http
