#pragma once

#include <span>
#include <string_view>

#include "runtime/json/value.h"
#include "runtime/shape/dialect.h"

namespace tenon::shape {

// What a provider's strict mode can express. Its limits on size are in limits.cc.
struct Rules {
  // Every property must be required, so leaving one out needs a value of its own.
  bool all_required = false;
  // It has maps, tuples and free-form values, so nothing travels in another form.
  bool open_containers = false;
  bool boolean_enums = true;
  bool keeps_enum_case = true;
  bool description_beside_ref = false;
  // The constraints on single values that it enforces.
  std::span<const std::string_view> keywords;
  std::span<const std::string_view> formats;
  // Its limits on `minItems`, and on `{n,m}` in a pattern.
  int64_t max_min_items = INT64_MAX;
  int64_t max_repetition = INT64_MAX;

  // Whether the keyword may be sent with this value.
  bool Enforces(std::string_view keyword, json::Value value) const;
};

// For kOpenAi, kAnthropic and kGemini.
const Rules& RulesOf(Dialect dialect);

}  // namespace tenon::shape
