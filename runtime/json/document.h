#pragma once

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "runtime/json/arena.h"
#include "runtime/json/value.h"

namespace tenon::json {

inline constexpr size_t kMaxDepth = 256;
inline constexpr size_t kMaxTextBytes = size_t{256} << 20;

enum class Syntax {
  // RFC 8259 in valid UTF-8, with no repeated key and no unpaired surrogate escape.
  kStrict,
  // For a provider's envelopes, which may cut a character between two events. Bytes and keys are
  // not checked, and an unpaired surrogate escape becomes its three WTF-8 bytes, so strings must
  // be joined and cleaned before they are used as text.
  kEnvelope,
};

// Parses one JSON value, and owns it. Parsing again invalidates the earlier root and reuses its
// memory. A Document may be moved; a const one may be shared between threads.
class Document {
 public:
  // InvalidArgument names the fault and its byte offset, and never quotes the text. The root is
  // then missing.
  absl::Status Parse(std::string_view text, Syntax syntax = Syntax::kStrict);

  Value root() const { return root_; }

 private:
  Arena arena_;
  Value root_;
};

}  // namespace tenon::json
