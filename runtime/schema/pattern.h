#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

struct pcre2_real_code_8;

namespace tenon::schema {

// An ECMA-262 regular expression with the `u` flag. Safe to share between threads.
class Pattern {
 public:
  // The steps that a search gets by default: some tens of milliseconds.
  static constexpr int64_t kDefaultBudget = 5'000'000;

  // InvalidArgument says what is wrong with the expression.
  static absl::StatusOr<std::unique_ptr<const Pattern>> Compile(std::string_view source);

  // Whether `source` is ECMA-262, without the few additions from Python that Compile takes.
  static bool IsEcma(std::string_view source);

  ~Pattern();

  // As it was written.
  const std::string& source() const { return source_; }

  // Whether it matches anywhere in `text`, which must be UTF-8. Work beyond what is linear in the
  // text is taken from `budget`. If that runs out, it is left negative and the result is false.
  bool Search(std::string_view text, int64_t& budget) const;
  bool Search(std::string_view text) const {
    int64_t budget = kDefaultBudget;
    return Search(text, budget);
  }

 private:
  Pattern() = default;
  int QuickSearch(std::string_view text) const;
  bool MeteredSearch(std::string_view text, int64_t& budget) const;

  std::string source_;
  std::string translated_;
  pcre2_real_code_8* code_ = nullptr;
  // Machine code is made on first use, since most patterns of a large schema never run.
  mutable std::once_flag jit_once_;
  mutable std::atomic<bool> jit_tried_ = false;
  mutable bool has_jit_ = false;
  mutable std::once_flag metered_once_;
  mutable pcre2_real_code_8* metered_code_ = nullptr;
};

}  // namespace tenon::schema
