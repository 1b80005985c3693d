#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tenon {

inline constexpr size_t kMaxFileBytes = size_t{16} << 20;

// The bytes of a file or pipe. An error names the path, and the cause or the limit.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     size_t limit = kMaxFileBytes);

// The bytes up to the end of an open file. An error gives the cause or the limit.
absl::StatusOr<std::string> ReadToEnd(int descriptor, size_t limit = kMaxFileBytes);

inline std::string_view WithoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

}  // namespace tenon
