#include "providers/env/variable.h"

#include <cstdlib>

#include "absl/strings/ascii.h"

namespace tenon {

std::string Variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return std::string(absl::StripAsciiWhitespace(absl::NullSafeStringView(value)));
}

}  // namespace tenon
