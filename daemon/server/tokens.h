#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "daemon/catalog/problem.h"
#include "daemon/engine/caller.h"

namespace tenon {

namespace v1 {
class Config;
}

// The tokens of a file that has one a line, and at least one. No error quotes the file's text.
absl::StatusOr<std::vector<std::string>> ReadTokenFile(const std::filesystem::path& file);

// The bearer tokens that a daemon accepts, and what each allows.
class Tokens {
 public:
  // An entry of `config.tokens` that has a problem admits no one.
  static Tokens Read(const v1::Config& config, const std::filesystem::path& base,
                     const ProblemSink& problems);

  // Null for an unknown token. Its time does not depend on how near `token` is to a real one.
  const Caller* Find(std::string_view token) const;

  // Whether both accept the same tokens. They must come from the same config.
  bool operator==(const Tokens& other) const { return entries_ == other.entries_; }

 private:
  struct Entry {
    bool operator==(const Entry&) const = default;

    std::array<unsigned char, 32> digest;
    // An index into `callers_`.
    size_t caller;
  };

  std::vector<Entry> entries_;
  std::vector<Caller> callers_;
};

}  // namespace tenon
