#include "daemon/telemetry/trace_settings.h"

#include <curl/curl.h>

#include <algorithm>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "daemon/telemetry/log.h"
#include "providers/env/variable.h"
#include "providers/http/url.h"
#include "runtime/base/text.h"

namespace tenon::telemetry {
namespace {

// The exporter's variable for traces if it is set, else that for all signals.
std::string ExporterVariable(const char* suffix) {
  const std::string own = absl::StrCat("OTEL_EXPORTER_OTLP_TRACES_", suffix);
  return Variable(own).empty() ? absl::StrCat("OTEL_EXPORTER_OTLP_", suffix) : own;
}

// Never quotes the value, which may hold a key.
void Complain(const std::string& name, std::string_view problem) {
  LogLine(Level::kError, "bad tracing variable").Add("name", name).Add("problem", problem).Write();
}

uint32_t Count(const std::string& name, uint32_t otherwise) {
  const std::string text = Variable(name);
  uint32_t count = 0;
  if (absl::SimpleAtoi(text, &count) && count > 0) return count;
  if (!text.empty()) Complain(name, "expected a positive whole number; using the default");
  return otherwise;
}

std::string Unescape(absl::string_view text) {
  const std::string escaped(absl::StripAsciiWhitespace(text));
  int size = 0;
  char* plain = curl_easy_unescape(nullptr, escaped.c_str(), 0, &size);
  std::string result = ToUtf8({plain, static_cast<size_t>(size)});
  curl_free(plain);
  return result;
}

// `key=value,key=value`, percent-encoded.
http::Headers Pairs(const std::string& name) {
  http::Headers pairs;
  for (const absl::string_view item : absl::StrSplit(Variable(name), ',', absl::SkipWhitespace())) {
    const std::pair<std::string, std::string> raw = absl::StrSplit(item, absl::MaxSplits('=', 1));
    const auto& [key, value] = pairs.emplace_back(Unescape(raw.first), Unescape(raw.second));
    if (key.empty() || !absl::StrContains(item, '=') ||
        std::ranges::any_of(key + value, absl::ascii_iscntrl)) {
      Complain(name, "expected key=value,key=value; ignoring it");
      return {};
    }
  }
  return pairs;
}

Sampler ReadSampler() {
  const std::string whole = absl::AsciiStrToLower(Variable("OTEL_TRACES_SAMPLER"));
  if (whole.empty()) return {};
  absl::string_view name = whole;
  Sampler sampler{.parent_based = absl::ConsumePrefix(&name, "parentbased_")};
  if (name == "always_off") {
    sampler.ratio = 0;
  } else if (name == "traceidratio") {
    const std::string text = Variable("OTEL_TRACES_SAMPLER_ARG");
    if (double ratio = 0; absl::SimpleAtod(text, &ratio) && ratio >= 0 && ratio <= 1) {
      sampler.ratio = ratio;
    } else if (!text.empty()) {
      Complain("OTEL_TRACES_SAMPLER_ARG", "expected a number from 0 to 1; using 1");
    }
  } else if (name != "always_on") {
    Complain("OTEL_TRACES_SAMPLER", "unknown sampler; using parentbased_always_on");
    return {};
  }
  return sampler;
}

// Empty if no traces are to be sent.
std::string ReadUrl() {
  if (absl::EqualsIgnoreCase(Variable("OTEL_SDK_DISABLED"), "true")) return "";
  const std::string exporters = absl::AsciiStrToLower(Variable("OTEL_TRACES_EXPORTER"));
  if (!exporters.empty() && !absl::StrContains(exporters, "otlp")) {
    if (exporters != "none") Complain("OTEL_TRACES_EXPORTER", "only otlp works; tracing is off");
    return "";
  }
  const std::string name = ExporterVariable("ENDPOINT");
  std::string url = Variable(name);
  if (url.empty() && exporters.empty()) return "";
  if (url.empty()) url = "http://localhost:4318";
  if (!absl::StrContains(name, "TRACES")) {
    url = absl::StrCat(absl::StripSuffix(url, "/"), "/v1/traces");
  }
  const absl::StatusOr<http::Url> parts = http::ParseUrl(url);
  if (!parts.ok()) {
    Complain(name, "expected an http:// or https:// URL; tracing is off");
    return "";
  }
  const bool has_secret =
      parts->may_hold_secret() || !Variable(ExporterVariable("HEADERS")).empty();
  if (const absl::Status fit = http::CheckFitForSecrets(*parts); has_secret && !fit.ok()) {
    Complain(name, absl::StrCat(fit.message(), "; tracing is off"));
    return "";
  }
  // Whoever takes http/json takes http/protobuf at the same address.
  const std::string protocol = ExporterVariable("PROTOCOL");
  if (absl::EqualsIgnoreCase(Variable(protocol), "grpc")) {
    Complain(protocol, "only http/protobuf works, usually on port 4318; tracing is off");
    return "";
  }
  return url;
}

}  // namespace

// The last seven bytes of a trace id are the ones that W3C asks to be random.
bool Sampler::Takes(const TraceContext& span, const TraceContext* parent) const {
  if (parent_based && parent != nullptr) return parent->sampled;
  uint64_t random = 0;
  for (size_t i = 9; i < span.trace_id.size(); ++i) {
    random = (random << 8) | static_cast<uint8_t>(span.trace_id[i]);
  }
  return random < static_cast<uint64_t>(ratio * 0x1p56);
}

std::optional<TraceSettings> TraceSettings::FromEnvironment() {
  using std::chrono::milliseconds;
  std::string url = ReadUrl();
  if (url.empty()) return std::nullopt;
  TraceSettings settings{
      .request = {.url = std::move(url),
                  .headers = Pairs(ExporterVariable("HEADERS")),
                  .ca_file = Variable(ExporterVariable("CERTIFICATE"))},
      .resource = {{"service.name", "tenon"}, {"service.version", TENON_VERSION}},
      .sampler = ReadSampler(),
      .timeout = milliseconds(Count(ExporterVariable("TIMEOUT"), 10000)),
      .delay = milliseconds(Count("OTEL_BSP_SCHEDULE_DELAY", 5000)),
      .max_queue = Count("OTEL_BSP_MAX_QUEUE_SIZE", 2048)};
  settings.max_batch =
      std::min<size_t>(Count("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", 512), settings.max_queue);
  settings.request.headers.emplace_back("content-type", "application/x-protobuf");
  for (const auto& [key, value] : Pairs("OTEL_RESOURCE_ATTRIBUTES")) settings.resource[key] = value;
  if (const std::string name = Variable("OTEL_SERVICE_NAME"); !name.empty()) {
    settings.resource["service.name"] = ToUtf8(name);
  }
  return settings;
}

}  // namespace tenon::telemetry
