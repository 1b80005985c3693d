#include "runtime/shape/rules.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace tenon::shape {
namespace {

constexpr std::string_view kOpenAiKeywords[] = {
    "pattern",          "format",     "minimum",  "maximum", "exclusiveMinimum",
    "exclusiveMaximum", "multipleOf", "minItems", "maxItems"};
constexpr std::string_view kOpenAiFormats[] = {"date-time", "time", "date", "duration", "email",
                                               "hostname",  "ipv4", "ipv6", "uuid"};
constexpr Rules kOpenAi = {
    .all_required = true, .keywords = kOpenAiKeywords, .formats = kOpenAiFormats};

constexpr std::string_view kAnthropicKeywords[] = {"pattern", "format", "minItems"};
constexpr std::string_view kAnthropicFormats[] = {"date-time", "time", "date", "duration", "email",
                                                  "hostname",  "ipv4", "ipv6", "uuid",     "uri"};
constexpr Rules kAnthropic = {.keeps_enum_case = false,
                              .description_beside_ref = true,
                              .keywords = kAnthropicKeywords,
                              .formats = kAnthropicFormats,
                              .max_min_items = 1,
                              .max_repetition = 32};

constexpr std::string_view kGeminiKeywords[] = {"format", "minimum", "maximum", "minItems",
                                                "maxItems"};
constexpr std::string_view kGeminiFormats[] = {"date-time", "time", "date"};
constexpr Rules kGemini = {.open_containers = true,
                           .boolean_enums = false,
                           .keywords = kGeminiKeywords,
                           .formats = kGeminiFormats};

// Providers compile patterns with engines of their own, and refuse the request over what those
// lack. So only the syntax that all engines share is sent.
bool IsPlainPattern(std::string_view pattern, int64_t max_repetition) {
  bool in_braces = false;
  int64_t count = 0;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const std::string_view rest = pattern.substr(i);
    if (rest[0] == '\\' && rest.size() > 1) {
      const bool shared = std::string_view("dDwWsSnrt").find(rest[1]) != std::string_view::npos;
      if (absl::ascii_isalnum(rest[1]) && !shared) return false;
      ++i;
    } else if ((rest.starts_with("(?") && !rest.starts_with("(?:")) || rest.starts_with("[]") ||
               rest.starts_with("[^]")) {
      return false;
    } else if (in_braces && absl::ascii_isdigit(rest[0])) {
      count = std::min<int64_t>(count * 10 + (rest[0] - '0'), INT32_MAX);
      if (count > max_repetition) return false;
    } else {
      in_braces = rest[0] == '{' || (in_braces && rest[0] == ',');
      count = 0;
    }
  }
  return true;
}

bool Has(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

bool Rules::Enforces(std::string_view keyword, json::Value value) const {
  if (!Has(keywords, keyword)) return false;
  if (keyword == "format") return Has(formats, value.string());
  if (keyword == "pattern") return IsPlainPattern(value.string(), max_repetition);
  if (keyword == "minItems") return value.integer() <= max_min_items;
  return true;
}

const Rules& RulesOf(Dialect dialect) {
  if (dialect == Dialect::kAnthropic) return kAnthropic;
  return dialect == Dialect::kGemini ? kGemini : kOpenAi;
}

}  // namespace tenon::shape
