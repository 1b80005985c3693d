#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "runtime/contracts/tool.h"
#include "runtime/run/facts.h"
#include "tenon/v1/guardrail.pb.h"

namespace tenon {

// A text to judge. It borrows everything that it refers to.
struct GuardQuestion {
  std::string_view text;
  // Whether the text is a validated JSON answer.
  bool json;
  std::string_view run_id;
  const google::protobuf::Map<std::string, std::string>& context;
  const Metadata& metadata;
};

// A built-in rule or the application's service. Safe to share between threads. It must outlive its
// Pendings.
class Guardrail {
 public:
  // Checks the entry, with relative paths starting at `base`, and dials nothing.
  static absl::StatusOr<std::shared_ptr<const Guardrail>> Make(const v1::Guardrail& config,
                                                               const std::filesystem::path& base);
  virtual ~Guardrail() = default;

  // Always gives a verdict: a failure or a time-out is a block.
  virtual Pending Ask(Loop& loop, const GuardQuestion& question, Callback<Verdict> done) const = 0;
};

// The entry's name, or its default.
std::string GuardrailName(const v1::Guardrail& config);

}  // namespace tenon
