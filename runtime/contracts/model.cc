#include "runtime/contracts/model.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "runtime/base/text.h"

namespace tenon {

std::string WireName(std::string_view name) {
  constexpr size_t kLongest = 64;
  constexpr size_t kHashDigits = 8;
  const auto illegal = [](char c) { return !absl::ascii_isalnum(c) && c != '_' && c != '-'; };
  const bool starts_well = !name.empty() && (absl::ascii_isalpha(name[0]) || name[0] == '_');
  if (starts_well && name.size() <= kLongest && std::ranges::none_of(name, illegal)) {
    return std::string(name);
  }
  std::string alias = starts_well ? "" : "_";
  alias += name.substr(0, kLongest - kHashDigits - 1 - alias.size());
  std::ranges::replace_if(alias, illegal, '_');
  return alias + '_' + std::string(Tail(Fingerprint(name), kHashDigits));
}

}  // namespace tenon
