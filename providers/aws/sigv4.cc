#include "providers/aws/sigv4.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "providers/http/url.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon::aws {
namespace {

const unsigned char* Bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string HexSha256(std::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(Bytes(text), text.size(), reinterpret_cast<unsigned char*>(digest.data()));
  return absl::BytesToHexString(digest);
}

std::string Hmac(std::string_view key, std::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), Bytes(text), text.size(),
       reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return digest;
}

// Normalised, and encoded a second time.
std::string CanonicalPath(const std::string& path) {
  std::vector<std::string> segments;
  for (const absl::string_view segment : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    if (segment == "..") {
      if (!segments.empty()) segments.pop_back();
    } else if (segment != ".") {
      segments.push_back(UriEncode(Std(segment)));
    }
  }
  const bool ends_in_slash = !segments.empty() && path.ends_with('/');
  return absl::StrCat("/", absl::StrJoin(segments, "/"), ends_in_slash ? "/" : "");
}

std::string CanonicalQuery(const std::string& query) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const absl::string_view pair : absl::StrSplit(query, '&', absl::SkipEmpty())) {
    pairs.push_back(absl::StrSplit(pair, absl::MaxSplits('=', 1)));
  }
  std::ranges::sort(pairs);
  return absl::StrJoin(pairs, "&", absl::PairFormatter("="));
}

std::map<std::string, std::string> CanonicalHeaders(const http::Headers& headers) {
  // Proxies may change these.
  static constexpr std::string_view kUnsigned[] = {"connection", "expect", "transfer-encoding",
                                                   "user-agent", "x-amzn-trace-id"};
  std::map<std::string, std::string> canonical;
  for (const auto& [name, value] : headers) {
    std::string key = absl::AsciiStrToLower(name);
    if (std::ranges::count(kUnsigned, key) > 0) continue;
    const auto [entry, first] = canonical.try_emplace(std::move(key));
    absl::StrAppend(
        &entry->second, first ? "" : ",",
        absl::StrJoin(absl::StrSplit(value, absl::ByAnyChar(" \t"), absl::SkipEmpty()), " "));
  }
  return canonical;
}

}  // namespace

std::string UriEncode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    if (absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.' || c == '~') {
      encoded += c;
    } else {
      absl::StrAppendFormat(&encoded, "%%%02X", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

absl::Status Sign(http::Request& request, const Credentials& credentials, Scope scope,
                  absl::Time now) {
  TENON_ASSIGN_OR_RETURN(const http::Url url, http::ParseUrl(request.url));
  const std::string time = absl::FormatTime("%Y%m%dT%H%M%SZ", now, absl::UTCTimeZone());
  const std::string date = time.substr(0, time.find('T'));
  if (http::Find(request.headers, "host").empty()) {
    request.headers.emplace_back("host", url.address());
  }
  request.headers.emplace_back("x-amz-date", time);
  if (!credentials.session_token.empty()) {
    request.headers.emplace_back("x-amz-security-token", credentials.session_token);
  }

  std::string lines;
  std::string names;
  for (const auto& [name, value] : CanonicalHeaders(request.headers)) {
    absl::StrAppend(&lines, name, ":", value, "\n");
    absl::StrAppend(&names, names.empty() ? "" : ";", name);
  }
  const std::string canonical_request =
      absl::StrCat(request.method, "\n", CanonicalPath(url.path), "\n", CanonicalQuery(url.query),
                   "\n", lines, "\n", names, "\n", HexSha256(request.body));

  const std::string_view steps[] = {date, scope.region, scope.service, "aws4_request"};
  std::string key = "AWS4" + credentials.secret_access_key;
  std::string credential_scope;
  for (const std::string_view step : steps) {
    key = Hmac(key, step);
    absl::StrAppend(&credential_scope, credential_scope.empty() ? "" : "/", Absl(step));
  }
  const std::string signature =
      Hmac(key, absl::StrCat("AWS4-HMAC-SHA256\n", time, "\n", credential_scope, "\n",
                             HexSha256(canonical_request)));
  request.headers.emplace_back(
      "authorization",
      absl::StrCat("AWS4-HMAC-SHA256 Credential=", credentials.access_key_id, "/", credential_scope,
                   ", SignedHeaders=", names, ", Signature=", absl::BytesToHexString(signature)));
  return absl::OkStatus();
}

}  // namespace tenon::aws
