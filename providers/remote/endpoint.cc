#include "providers/remote/endpoint.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "providers/wire/failure.h"
#include "providers/wire/options.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon::remote {
namespace {

bool IsPublicHeader(std::string_view name) {
  constexpr absl::string_view kPublic[] = {"content-type", "anthropic-version", "anthropic-beta",
                                           "host", "x-amz-date"};
  return std::ranges::any_of(
      kPublic, [&](absl::string_view known) { return absl::EqualsIgnoreCase(known, Absl(name)); });
}

}  // namespace

absl::StatusOr<http::Request> MakeRequest(const Endpoint& endpoint, const wire::Target& target,
                                          const ModelRequest& request) {
  if (!endpoint.unusable.empty()) return absl::FailedPreconditionError(endpoint.unusable);
  if (!endpoint.fit_for_secrets.ok()) {
    std::vector<std::string> secrets;
    for (const auto& [name, value] : request.settings->headers()) NoteSecret(name, value, secrets);
    if (!secrets.empty()) return endpoint.fit_for_secrets;
  }
  wire::Encoded encoded = endpoint.protocol->encode(target, request);
  TENON_RETURN_IF_ERROR(wire::MergeOptions(request.settings->options_json(), encoded.body));

  http::Request result{.url = endpoint.base_url + encoded.path,
                       .headers = std::move(encoded.headers),
                       .body = std::move(encoded.body),
                       .ca_file = endpoint.ca_file,
                       .live = request.live,
                       .closing_words = endpoint.protocol->closing_words};
  char separator = '?';
  for (const std::string_view query : {encoded.query, std::string_view(endpoint.query)}) {
    if (!query.empty()) result.url.append(1, std::exchange(separator, '&')).append(query);
  }
  result.headers.emplace_back("content-type", "application/json");
  for (const auto& [name, value] : endpoint.headers) SetHeader(name, value, result.headers);
  for (const auto& [name, value] : request.settings->headers()) {
    SetHeader(name, value, result.headers);
  }
  return result;
}

void SetHeader(std::string_view name, std::string_view value, http::Headers& headers) {
  const auto existing = std::ranges::find_if(headers, [&](const auto& header) {
    return absl::EqualsIgnoreCase(header.first, Absl(name));
  });
  if (existing == headers.end()) {
    headers.emplace_back(name, value);
  } else if (absl::EqualsIgnoreCase(Absl(name), "anthropic-beta")) {
    absl::StrAppend(&existing->second, ",", Absl(value));
  } else {
    existing->second = value;
  }
}

void NoteSecret(std::string_view name, std::string_view value, std::vector<std::string>& secrets) {
  constexpr size_t kTokenLength = 16;
  constexpr absl::string_view kHints[] = {"auth",   "key",  "token", "secret",
                                          "cookie", "pass", "sig"};
  const std::string lower = absl::AsciiStrToLower(Absl(name));
  const bool hinted = std::ranges::any_of(
      kHints, [&](absl::string_view hint) { return absl::StrContains(lower, hint); });
  // A provider may echo a token without the scheme before it.
  const std::string_view token = value.substr(value.rfind(' ') + 1);
  if (hinted || (token.size() >= kTokenLength && !IsPublicHeader(name))) {
    secrets.emplace_back(token);
  }
}

std::string DescribeRequest(const http::Request& request, std::span<const std::string> secrets) {
  std::string text = absl::StrCat(request.method, " ", request.url, "\n");
  for (const auto& [name, value] : request.headers) {
    absl::StrAppend(&text, name, ": ", IsPublicHeader(name) ? value : "***", "\n");
  }
  absl::StrAppend(&text, "\n", request.body, "\n\n");
  return wire::Mask(text, secrets);
}

}  // namespace tenon::remote
