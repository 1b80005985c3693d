#pragma once

#include <cstdint>

namespace tenon {

// The subset of JSON Schema that a provider takes.
enum class Dialect : uint8_t {
  // The caller's schema as it is, for a prompt. Always expressible.
  kPlain,
  // The caller's schema under an object root, for a tool that is not strict. Always expressible,
  // and accepted by every provider.
  kLoose,
  kOpenAi,
  kAnthropic,
  kGemini,
};

}  // namespace tenon
