#include "providers/wire/failure.h"

#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "runtime/base/text.h"
#include "runtime/json/document.h"
#include "runtime/json/writer.h"

namespace tenon::wire {
namespace {

using Kind = ModelFailure::Kind;

// Whether one of the lower-case `phrases` starts a word of `text`.
bool Mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  const std::string lower = absl::AsciiStrToLower(Absl(text));
  return std::ranges::any_of(phrases, [&](std::string_view phrase) {
    for (size_t at = lower.find(phrase); at != std::string::npos; at = lower.find(phrase, at + 1)) {
      if (at == 0 || !absl::ascii_isalpha(lower[at - 1])) return true;
    }
    return false;
  });
}

// The status that an error's names stand for. One that is not known counts as the server's fault.
int ImpliedStatus(std::string_view names) {
  if (Mentions(names, {"rate_limit", "throttling", "too_many_requests"})) return 429;
  if (Mentions(names, {"authentication", "permission", "billing", "accessdenied"})) return 403;
  if (Mentions(names, {"invalid", "validation", "badrequest", "not_found", "request_too_large",
                       "context_length", "exceed_context"})) {
    return 400;
  }
  return 500;
}

bool NeverClears(std::string_view words) {
  return Mentions(words, {"insufficient_quota", "billing_hard_limit", "billing_not_active",
                          "credit_balance", "spend_limit", "spend limit", "spend cap",
                          "usage_limit_exceeded", "api usage limit"});
}

bool RejectsMode(int status, std::string_view words) {
  // A message about an overlong prompt may count the schema's tokens too.
  if (Mentions(words, {"context length", "context_length", "context size", "context window",
                       "prompt is too long", "bound to a different conversation"})) {
    return false;
  }
  // OpenRouter answers 404 when no route has a feature, and llama.cpp 500 to some bad requests.
  if (status == 404) return Mentions(words, {"no endpoints found that"});
  if (status == 500) return Mentions(words, {"schema conversion", "--jinja", "parse grammar"});
  return (status == 400 || status == 422) &&
         Mentions(words, {"schema", "responsejsonschema", "parametersjsonschema", "response_format",
                          "response format", "text.format", "output_config.format", "output_format",
                          "output format", "structured output", "json mode", "response mime type",
                          "tool_choice", "tool choice", "strict", "grammar", "not support tools",
                          "tool calling is not", "function calling is not"});
}

Kind Classify(int status, std::string_view words) {
  if (RejectsMode(status, words)) return Kind::kModeRejected;
  if (NeverClears(words)) return Kind::kPermanent;
  // Groq blames the request when its model fails to write JSON.
  const bool retryable = status == 408 || status == 409 || status == 429 || status >= 500 ||
                         Mentions(words, {"json_validate_failed", "output_parse_failed"});
  return retryable ? Kind::kTransient : Kind::kPermanent;
}

std::optional<Duration> Wait(double seconds) {
  constexpr double kLongest = 24 * 3600;
  if (!(seconds >= 0)) return std::nullopt;
  return std::chrono::round<Duration>(std::chrono::duration<double>(std::min(seconds, kLongest)));
}

std::optional<Duration> ParseWait(std::string_view number, double unit_seconds) {
  double count = 0;
  return absl::SimpleAtod(Absl(number), &count) ? Wait(count * unit_seconds) : std::nullopt;
}

std::optional<Duration> WaitUntil(std::string_view date) {
  absl::Time time;
  if (!absl::ParseTime("%a, %d %b %Y %H:%M:%S GMT", Absl(date), &time, nullptr)) return {};
  return Wait(std::max(0.0, absl::ToDoubleSeconds(time - absl::Now())));
}

// The object that describes the error: nested under `error` or not, in a list or not.
json::Value ErrorOf(json::Value body) {
  if (body.is_array()) body = body[0];
  return body["error"].is_object() ? body["error"] : body;
}

std::string MessageOf(json::Value error) {
  for (const std::string_view key : {"message", "Message", "error", "detail"}) {
    if (!error[key].string().empty()) return std::string(error[key].string());
  }
  // A list of validation errors, which also quotes the request.
  const json::Value first = (error["message"].is_object() ? error["message"] : error)["detail"][0];
  if (!first.exists()) return std::string(error.string());
  return absl::StrCat(Absl(first["msg"].string()), " at ", json::ToText(first["loc"]));
}

// Google puts its reason, the delay and the quota that ran out in typed details.
void ApplyGoogleDetails(json::Value details, ModelFailure& failure) {
  for (const json::Value detail : details.items()) {
    if (detail["reason"].is_string()) failure.code = detail["reason"].string();
    if (const std::string_view delay = detail["retryDelay"].string(); delay.ends_with('s')) {
      failure.retry_after = ParseWait(delay.substr(0, delay.size() - 1), 1);
    }
    for (const json::Value violation : detail["violations"].items()) {
      if (absl::StrContains(Absl(violation["quotaId"].string()), "PerDay")) {
        failure.kind = Kind::kPermanent;
      }
    }
  }
}

}  // namespace

ModelFailure MakeFailure(int status, std::string_view code, std::string_view message) {
  const std::string words = absl::StrCat(Absl(code), " ", Absl(message));
  return {.kind = Classify(status != 0 ? status : ImpliedStatus(code), words),
          .message = message.empty() ? "the provider gave no reason" : std::string(message),
          .code = std::string(code),
          .quotes_provider = true,
          .http_status = status};
}

ModelFailure ReadFailure(int status, json::Value body) {
  const json::Value error = ErrorOf(body);
  std::string message = MessageOf(error);
  // OpenRouter wraps the answer of the vendor behind it.
  if (json::Document inner; inner.Parse(error["metadata"]["raw"].string()).ok()) {
    absl::StrAppend(&message, ": ", MessageOf(ErrorOf(inner.root())));
  }
  std::string_view code;
  std::string names;
  for (const json::Value name :
       {error["status"], error["type"], error["details"]["error_code"], error["code"]}) {
    if (name.string().empty() || absl::ascii_isdigit(name.string()[0])) continue;
    code = name.string();
    absl::StrAppend(&names, Absl(code), " ");
  }
  ModelFailure failure = MakeFailure(status, code, message);
  if (status == 0) {
    const int64_t told = error["code"].integer();
    status = told >= 400 && told < 600 ? static_cast<int>(told) : ImpliedStatus(names);
  }
  failure.kind = Classify(status, absl::StrCat(names, Absl(error["param"].string()), " ", message));
  ApplyGoogleDetails(error["details"], failure);
  return failure;
}

void ApplyRetryHeaders(const http::Headers& headers, ModelFailure& failure) {
  const std::string_view after = http::Find(headers, "retry-after");
  std::optional<Duration> wait = ParseWait(http::Find(headers, "retry-after-ms"), 1e-3);
  if (!wait) wait = ParseWait(after, 1);
  if (!wait) wait = WaitUntil(after);
  if (wait) failure.retry_after = wait;

  const std::string_view should_retry = http::Find(headers, "x-should-retry");
  if (should_retry == "true") failure.kind = Kind::kTransient;
  if (should_retry == "false" && failure.kind == Kind::kTransient) failure.kind = Kind::kPermanent;
}

std::string Mask(std::string_view text, std::span<const std::string> secrets) {
  // A shorter one is a placeholder, and masking it would garble ordinary words.
  constexpr size_t kShortestSecret = 4;
  std::vector<std::pair<absl::string_view, absl::string_view>> masks;
  for (const std::string& secret : secrets) {
    if (secret.size() >= kShortestSecret) masks.emplace_back(secret, "***");
  }
  return absl::StrReplaceAll(Absl(text), masks);
}

void Scrub(std::span<const std::string> secrets, std::string& text) {
  constexpr size_t kLongest = 1024;
  text = ToUtf8(Mask(text, secrets));
  std::ranges::replace_if(text, absl::ascii_iscntrl, ' ');
  absl::RemoveExtraAsciiWhitespace(&text);
  if (text.size() > kLongest) text = absl::StrCat(Absl(Head(text, kLongest)), "...");
}

}  // namespace tenon::wire
