#include "providers/registry/locate.h"

#include <fnmatch.h>

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "providers/env/variable.h"
#include "providers/http/url.h"
#include "providers/yaml/file.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon {
namespace {

using http::ParseUrl;
using http::Url;

struct Setting {
  std::string name;
  std::string value;
};

// The first that is set, or else the first's name alone.
Setting FirstVariable(std::span<const char* const> names) {
  for (const char* name : names) {
    if (name != nullptr && !Variable(name).empty()) return {name, Variable(name)};
  }
  return {std::string(absl::NullSafeStringView(names.front())), ""};
}

absl::StatusOr<Url> FindUrl(const ProviderKind& kind, const v1::Provider& config,
                            const std::string& region) {
  if (!config.base_url().empty()) return ParseUrl(config.base_url(), "base_url");
  Setting variable = FirstVariable(kind.url_variables);
  if (variable.value.empty()) {
    if (kind.default_url.empty()) {
      return InvalidArgument("set ", variable.name, " or the provider's base_url");
    }
    return ParseUrl(absl::StrReplaceAll(Absl(kind.default_url), {{"{region}", region}}));
  }
  // Ollama's own variable is a host, with or without a port.
  if (variable.name == "OLLAMA_HOST" && !absl::StrContains(variable.value, "://")) {
    const bool has_port = absl::StrContains(variable.value, ':') && variable.value.back() != ']';
    variable.value = absl::StrCat("http://", variable.value, has_port ? "" : ":11434");
  }
  return ParseUrl(variable.value, variable.name);
}

bool EndsInVersion(std::string_view path) {
  const std::string_view last = path.substr(path.rfind('/') + 1);
  return last.size() > 1 && last[0] == 'v' && absl::ascii_isdigit(last[1]);
}

void SetUrl(const ProviderKind& kind, const Url& url, Located& located) {
  remote::Endpoint& endpoint = located.endpoint;
  const std::string path = url.path.substr(0, url.path.find_last_not_of('/') + 1);
  endpoint.base_url = url.origin + path;
  if (path.empty() || (kind.path_is_prefix && !EndsInVersion(path))) {
    endpoint.base_url += kind.api_path;
  }
  endpoint.query = url.query;
  endpoint.fit_for_secrets = http::CheckFitForSecrets(url);
  if (!url.secret.empty()) endpoint.secrets.push_back(url.secret);
  for (const absl::string_view parameter : absl::StrSplit(url.query, '&')) {
    const std::pair<std::string, std::string> sides =
        absl::StrSplit(parameter, absl::MaxSplits('=', 1));
    remote::NoteSecret(sides.first, sides.second, endpoint.secrets);
  }
  located.at_own_host =
      url.scheme == "https" && std::ranges::any_of(kind.own_hosts, [&](const char* glob) {
        return glob != nullptr && fnmatch(glob, url.host.c_str(), FNM_CASEFOLD) == 0;
      });
}

absl::Status CheckRegion(const std::string& region) {
  if (region.empty()) return InvalidArgument("set AWS_REGION or the provider's region");
  if (std::ranges::all_of(region, [](char c) { return absl::ascii_isalnum(c) || c == '-'; })) {
    return absl::OkStatus();
  }
  return InvalidArgument("the AWS region must be a name such as us-east-1");
}

absl::Status SetKey(const ProviderKind& kind, const v1::Provider& config, const std::string& region,
                    Located& located) {
  remote::Endpoint& endpoint = located.endpoint;
  const char* const named[] = {config.api_key_env().c_str()};
  const bool is_named = !config.api_key_env().empty();
  Setting key = is_named ? FirstVariable(named) : FirstVariable(kind.key_variables);
  // The vendor's key is not for a host that the config chose.
  if (!is_named && !config.base_url().empty() && !located.at_own_host) key.value.clear();

  const std::string_view header = kind.key_header.empty() ? "authorization" : kind.key_header;
  const bool in_headers = !http::Find(endpoint.headers, header).empty() ||
                          !http::Find(endpoint.headers, "authorization").empty();
  if (!is_named && in_headers) return absl::OkStatus();
  if (!key.value.empty()) {
    if (!std::ranges::all_of(key.value, absl::ascii_isgraph)) {
      return InvalidArgument(key.name, " holds a space or another character that no key has");
    }
    remote::SetHeader(header, kind.key_header.empty() ? "Bearer " + key.value : key.value,
                      endpoint.headers);
    endpoint.secrets.push_back(key.value);
  } else if (kind.aws && !is_named) {
    // A signature does not give the secret key away, so a proxy may have it too.
    if (region.empty() && !located.at_own_host) return absl::OkStatus();
    TENON_RETURN_IF_ERROR(CheckRegion(region));
    endpoint.signing = {aws::CredentialCache(region), region, !located.at_own_host};
  } else if (is_named || located.at_own_host) {
    return InvalidArgument("no API key: set ", key.name);
  }
  return absl::OkStatus();
}

absl::Status Connect(const ProviderKind& kind, const v1::Provider& config, Located& located) {
  const std::string region =
      kind.aws && config.region().empty() ? aws::FindRegion() : config.region();
  if (kind.aws && config.base_url().empty() && FirstVariable(kind.url_variables).value.empty()) {
    TENON_RETURN_IF_ERROR(CheckRegion(region));
  }
  TENON_ASSIGN_OR_RETURN(const Url url, FindUrl(kind, config, region));
  SetUrl(kind, url, located);
  return SetKey(kind, config, region, located);
}

// A key pasted in place of a variable's name would come back in the advice to set that variable.
bool LooksLikeKey(std::string_view name) {
  constexpr size_t kShortestKey = 24;
  return std::ranges::any_of(name, [](char c) { return !absl::ascii_isalnum(c) && c != '_'; }) ||
         (name.size() >= kShortestKey && std::ranges::any_of(name, absl::ascii_islower) &&
          std::ranges::any_of(name, absl::ascii_isdigit));
}

absl::Status CheckConfig(const v1::Provider& config) {
  if (!config.base_url().empty()) {
    TENON_RETURN_IF_ERROR(ParseUrl(config.base_url(), "base_url").status());
  }
  if (!config.region().empty()) TENON_RETURN_IF_ERROR(CheckRegion(config.region()));
  if (LooksLikeKey(config.api_key_env())) {
    return InvalidArgument("api_key_env must be the name of an environment variable, not a key");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Located> Locate(const ProviderKind& kind, const v1::Provider& config,
                               const std::filesystem::path& base) {
  TENON_RETURN_IF_ERROR(CheckConfig(config));
  Located located{.endpoint = {.protocol = kind.protocol, .log_requests = config.log_requests()}};
  remote::Endpoint& endpoint = located.endpoint;
  if (!config.ca_file().empty()) {
    endpoint.ca_file = base / config.ca_file();
    if (const auto read = ReadFile(endpoint.ca_file); !read.ok()) {
      return InvalidArgument("ca_file: ", read.status().message());
    }
  }
  for (const auto& [name, value] : config.headers()) {
    remote::SetHeader(name, value, endpoint.headers);
    remote::NoteSecret(name, value, endpoint.secrets);
  }
  endpoint.unusable = std::string(Connect(kind, config, located).message());
  // A signature can be replayed, and a session's token goes with it.
  if (!endpoint.secrets.empty() || endpoint.signing || !config.api_key_env().empty()) {
    TENON_RETURN_IF_ERROR(endpoint.fit_for_secrets);
  }
  return located;
}

}  // namespace tenon
