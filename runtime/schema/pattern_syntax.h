#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tenon::schema {

struct PcrePattern {
  std::string text;
  // The source has `\A`, `\Z`, `(?P<name>` or inline flags, which pydantic passes on from Python.
  // ECMA-262 gives them no other meaning.
  bool uses_python_syntax = false;
};

// Rewrites an ECMA-262 expression so that PCRE2 in UTF mode gives it the same meaning, and refuses
// syntax that only PCRE2 has. PCRE2 finds the remaining faults.
absl::StatusOr<PcrePattern> ToPcre(std::string_view source);

}  // namespace tenon::schema
