#pragma once

#include <map>
#include <optional>
#include <string>

#include "providers/aws/credentials.h"

namespace tenon::aws {

// The whole of a small file; nothing if it cannot be opened.
std::optional<std::string> ReadFile(const std::string& path);

// The profile that AWS_PROFILE selects, from the shared config and credentials files.
struct Profile {
  static Profile Load(const Environment& environment);

  // Adds the settings that the text of one of the two files has for `name`.
  void Read(const std::string& text, bool is_config);

  // Empty if the key is absent.
  std::string operator[](const std::string& key) const;

  std::string name;
  bool exists = false;
  std::map<std::string, std::string> settings;
};

}  // namespace tenon::aws
