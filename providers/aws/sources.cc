#include "providers/aws/sources.h"

#include <initializer_list>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "providers/aws/profile.h"
#include "providers/aws/sigv4.h"
#include "providers/env/plain_text.h"
#include "providers/http/fetch.h"
#include "providers/http/url.h"
#include "providers/io/loop.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/json/document.h"

namespace tenon::aws {
namespace {

template <typename... Pieces>
absl::Status Unauthenticated(const Pieces&... pieces) {
  return absl::UnauthenticatedError(ToUtf8(absl::StrCat(pieces...)));
}

std::string FirstSet(std::initializer_list<std::string> values) {
  for (const std::string& value : values) {
    if (!value.empty()) return value;
  }
  return "";
}

// Token files are rotated, so each renewal reads them again.
absl::StatusOr<std::string> ReadToken(const std::string& path) {
  const std::optional<std::string> text = ReadFile(path);
  if (!text) return Unauthenticated("cannot read the token file ", path);
  return std::string(absl::StripAsciiWhitespace(*text));
}

// The text of the first such element. STS's credentials and error codes hold no XML entities.
std::string_view Element(std::string_view xml, const std::string& name) {
  const std::string tag = "<" + name + ">";
  const size_t start = xml.find(tag);
  if (start == std::string_view::npos) return {};
  xml.remove_prefix(start + tag.size());
  return Std(absl::StripAsciiWhitespace(Absl(xml.substr(0, xml.find('<')))));
}

// The body of a successful response.
absl::StatusOr<std::string> Ask(http::Request request) {
  Loop loop;
  absl::StatusOr<http::Response> response;
  const Pending fetch = http::Fetch(loop, std::move(request), {.timeout = std::chrono::seconds(10)},
                                    [&](absl::StatusOr<http::Response> result) {
                                      response = std::move(result);
                                      loop.Stop();
                                    });
  loop.Run();
  if (absl::IsDeadlineExceeded(response.status())) {
    return absl::UnavailableError(response.status().message());
  }
  TENON_RETURN_IF_ERROR(response.status());
  if (response->status == 200) return std::move(response->body);

  const std::string code = ToUtf8(Head(Element(response->body, "Code"), 64));
  const bool passing = response->status >= 500 || response->status == 429 || code == "Throttling" ||
                       code == "IDPCommunicationError";
  return absl::Status(passing ? absl::StatusCode::kUnavailable : absl::StatusCode::kUnauthenticated,
                      absl::StrCat("HTTP ", response->status, code.empty() ? "" : " ", code));
}

absl::StatusOr<Credentials> Temporary(std::string_view id, std::string_view secret,
                                      std::string_view token, std::string_view expiration) {
  Credentials credentials{std::string(id), std::string(secret), std::string(token)};
  if (id.empty() || secret.empty()) return Unauthenticated("the response holds no credentials");
  if (!expiration.empty() &&
      !absl::ParseTime(absl::RFC3339_full, Absl(expiration), &credentials.expiry, nullptr)) {
    return Unauthenticated("the response's Expiration is not a time");
  }
  return credentials;
}

std::string StsUrl(const Environment& environment, const std::string& region) {
  return FirstSet({environment.variable("AWS_ENDPOINT_URL_STS"),
                   environment.variable("AWS_ENDPOINT_URL"),
                   absl::StrCat("https://sts.", UriEncode(FirstSet({region, "us-east-1"})),
                                ".amazonaws.com", region.starts_with("cn-") ? ".cn/" : "/")});
}

absl::StatusOr<Credentials> FromWebIdentity(const Environment& environment, const Profile& profile,
                                            const std::string& token_file, std::string url) {
  const std::string role = FirstSet({environment.variable("AWS_ROLE_ARN"), profile["role_arn"]});
  if (role.empty()) return Unauthenticated("AWS_ROLE_ARN is not set");
  const std::string session = FirstSet(
      {environment.variable("AWS_ROLE_SESSION_NAME"), profile["role_session_name"], "tenon"});
  TENON_ASSIGN_OR_RETURN(const http::Url sts, http::ParseUrl(url, "the STS endpoint"));
  TENON_RETURN_IF_ERROR(http::CheckFitForSecrets(sts));
  TENON_ASSIGN_OR_RETURN(const std::string token, ReadToken(token_file));
  http::Request request{
      .url = std::move(url),
      .headers = {{"content-type", "application/x-www-form-urlencoded; charset=utf-8"}},
      .body = absl::StrCat(
          "Action=AssumeRoleWithWebIdentity&Version=2011-06-15&RoleArn=", UriEncode(role),
          "&RoleSessionName=", UriEncode(session), "&WebIdentityToken=", UriEncode(token))};
  TENON_ASSIGN_OR_RETURN(const std::string xml, Ask(std::move(request)));
  return Temporary(Element(xml, "AccessKeyId"), Element(xml, "SecretAccessKey"),
                   Element(xml, "SessionToken"), Element(xml, "Expiration"));
}

// Loopback, or the ECS or EKS agent.
bool IsLocalAgent(const std::string& host) {
  return IsLoopback(host) || host == "169.254.170.2" || host == "169.254.170.23" ||
         host == "[fd00:ec2::23]";
}

std::string ContainerUrl(const Environment& environment) {
  const std::string path = environment.variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  if (path.empty()) return environment.variable("AWS_CONTAINER_CREDENTIALS_FULL_URI");
  return absl::StrCat("http://169.254.170.2", path.starts_with('/') ? "" : "/", path);
}

absl::StatusOr<Credentials> FromContainer(const Environment& environment, const std::string& url) {
  TENON_ASSIGN_OR_RETURN(const http::Url parts, http::ParseUrl(url));
  http::Request request{.method = "GET", .url = url, .direct = IsLocalAgent(parts.host)};
  if (!request.direct && parts.scheme != "https") {
    return Unauthenticated(
        "AWS_CONTAINER_CREDENTIALS_FULL_URI must use https, or name loopback or the ECS or EKS "
        "agent");
  }
  std::string token = environment.variable("AWS_CONTAINER_AUTHORIZATION_TOKEN");
  const std::string token_file = environment.variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
  if (!token_file.empty()) {
    TENON_ASSIGN_OR_RETURN(token, ReadToken(token_file));
  }
  if (!token.empty()) request.headers.emplace_back("authorization", token);

  TENON_ASSIGN_OR_RETURN(const std::string body, Ask(std::move(request)));
  json::Document document;
  if (!document.Parse(body).ok()) return Unauthenticated("the response is not JSON");
  const json::Value root = document.root();
  return Temporary(root["AccessKeyId"].string(), root["SecretAccessKey"].string(),
                   root["Token"].string(), root["Expiration"].string());
}

absl::StatusOr<Credentials> From(absl::string_view source, absl::StatusOr<Credentials> result) {
  if (result.ok()) return result;
  return Within(absl::StrCat("AWS credentials from ", source), result.status());
}

absl::StatusOr<Credentials> Static(Credentials credentials, const char* secret_name) {
  if (credentials.secret_access_key.empty()) return Unauthenticated(secret_name, " is not set");
  return credentials;
}

}  // namespace

absl::StatusOr<Credentials> LoadCredentials(const Environment& environment,
                                            const std::string& region) {
  if (std::string id = environment.variable("AWS_ACCESS_KEY_ID"); !id.empty()) {
    return From("the environment", Static({id, environment.variable("AWS_SECRET_ACCESS_KEY"),
                                           environment.variable("AWS_SESSION_TOKEN")},
                                          "AWS_SECRET_ACCESS_KEY"));
  }

  const Profile profile = Profile::Load(environment);
  if (!profile.exists && profile.name != "default") {
    return Unauthenticated("AWS_PROFILE names \"", profile.name,
                           "\", which is in neither the shared credentials nor the config file");
  }
  const std::string token_file = FirstSet(
      {environment.variable("AWS_WEB_IDENTITY_TOKEN_FILE"), profile["web_identity_token_file"]});
  if (!token_file.empty()) {
    return From("web identity",
                FromWebIdentity(environment, profile, token_file, StsUrl(environment, region)));
  }
  for (const char* key : {"role_arn", "sso_session", "sso_start_url", "credential_process"}) {
    if (profile[key].empty()) continue;
    return Unauthenticated("the AWS profile \"", profile.name, "\" uses ", key,
                           ", which Tenon does not support; `aws configure export-credentials "
                           "--format env` prints variables that it can use");
  }
  if (std::string id = profile["aws_access_key_id"]; !id.empty()) {
    return From(ToUtf8("profile " + profile.name),
                Static({id, profile["aws_secret_access_key"], profile["aws_session_token"]},
                       "aws_secret_access_key"));
  }

  if (const std::string url = ContainerUrl(environment); !url.empty()) {
    return From("the container endpoint", FromContainer(environment, url));
  }
  return Unauthenticated(
      "no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, AWS_PROFILE, "
      "AWS_WEB_IDENTITY_TOKEN_FILE or AWS_CONTAINER_CREDENTIALS_FULL_URI");
}

}  // namespace tenon::aws
