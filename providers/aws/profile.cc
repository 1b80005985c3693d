#include "providers/aws/profile.h"

#include <fstream>
#include <sstream>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace tenon::aws {
namespace {

std::string TextOf(const Environment& environment, const char* variable, const char* usual) {
  std::string path = environment.variable(variable);
  if (path.empty()) path = usual;
  if (path.starts_with("~/")) path.replace(0, 1, environment.variable("HOME"));
  return ReadFile(path).value_or("");
}

// The profile that a section's title names. The config file writes "[profile NAME]".
absl::string_view ProfileOf(absl::string_view title, bool is_config) {
  title = absl::StripAsciiWhitespace(title);
  if (!is_config || title == "default") return title;
  if (!absl::ConsumePrefix(&title, "profile ")) return {};
  return absl::StripSuffix(absl::StripPrefix(absl::StripAsciiWhitespace(title), "\""), "\"");
}

}  // namespace

void Profile::Read(const std::string& text, bool is_config) {
  bool selected = false;
  size_t key_indent = std::string::npos;
  for (const absl::string_view raw :
       absl::StrSplit(absl::StripPrefix(text, "\xEF\xBB\xBF"), '\n')) {
    const absl::string_view line = absl::StripAsciiWhitespace(raw);
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    if (line[0] == '[') {
      selected = ProfileOf(line.substr(1, line.find(']') - 1), is_config) == name;
      exists = exists || selected;
      key_indent = std::string::npos;
      continue;
    }
    // A deeper line belongs to the setting above it, such as `s3 =`.
    const size_t indent = line.data() - raw.data();
    const size_t equals = line.find_first_of("=:");
    if (!selected || indent > key_indent || equals == absl::string_view::npos) continue;
    const absl::string_view value = absl::StripAsciiWhitespace(line.substr(equals + 1));
    key_indent = value.empty() ? indent : std::string::npos;
    // No setting that is read here has a space in it, except before a comment.
    settings[absl::AsciiStrToLower(absl::StripAsciiWhitespace(line.substr(0, equals)))] =
        std::string(value.substr(0, value.find_first_of(" \t")));
  }
}

std::optional<std::string> ReadFile(const std::string& path) {
  const std::ifstream file(path);
  if (!file) return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

Profile Profile::Load(const Environment& environment) {
  Profile profile{.name = environment.variable("AWS_PROFILE")};
  if (profile.name.empty()) profile.name = "default";
  profile.Read(TextOf(environment, "AWS_CONFIG_FILE", "~/.aws/config"), true);
  profile.Read(TextOf(environment, "AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"), false);
  return profile;
}

std::string Profile::operator[](const std::string& key) const {
  const auto found = settings.find(key);
  return found == settings.end() ? "" : found->second;
}

}  // namespace tenon::aws
