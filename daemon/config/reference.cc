#include "daemon/config/reference.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "daemon/system/capture.h"
#include "daemon/system/words.h"
#include "providers/yaml/file.h"
#include "runtime/base/text.h"

namespace tenon::config {
namespace {

constexpr Duration kExecTimeout = std::chrono::seconds(30);

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadCommand(const yaml::Node& node) {
  if (node.is_scalar()) return SplitCommand(node.text);
  std::vector<std::string> argv;
  for (const yaml::Node& item : node.items) {
    if (item.is_list() || item.is_map()) {
      return InvalidArgument("word ", argv.size() + 1, " is ", item.Describe(),
                             "; put it in quotes");
    }
    TENON_ASSIGN_OR_RETURN(argv.emplace_back(), ExpandVariables(item.text));
  }
  if (argv.empty()) return InvalidArgument("expected a command, as a string or a list of words");
  return argv;
}

std::optional<Reference> Reference::From(const yaml::Node& node) {
  for (const std::string kind : {"file", "exec"}) {
    if (node.entries.size() == 1 && node.entries[0].key == kind) {
      return Reference(kind == "exec", node.entries[0].value);
    }
    if (node.text.starts_with(kind + ":")) {
      yaml::Node target = node;
      target.text = std::string(absl::StripAsciiWhitespace(node.text.substr(kind.size() + 1)));
      return Reference(kind == "exec", std::move(target));
    }
  }
  return std::nullopt;
}

absl::StatusOr<Reference::Content> Reference::Load(const std::filesystem::path& folder) const {
  Content content;
  if (exec_) {
    TENON_ASSIGN_OR_RETURN(const std::vector<std::string> argv, ReadCommand(target_));
    content.name = "output of " + argv[0];
    TENON_ASSIGN_OR_RETURN(content.bytes, CaptureOutput(argv, folder, kExecTimeout));
  } else {
    TENON_ASSIGN_OR_RETURN(const std::string path, ExpandVariables(target_.text));
    if (path.empty()) return InvalidArgument("expected a path after file:");
    content.name = (folder / path).string();
    TENON_ASSIGN_OR_RETURN(content.bytes, ReadFile(content.name));
  }
  return content;
}

absl::StatusOr<std::string> Reference::LoadText(const std::filesystem::path& folder) const {
  TENON_ASSIGN_OR_RETURN(const Content content, Load(folder));
  const std::string_view text = WithoutByteOrderMark(content.bytes);
  if (!IsUtf8(text) || text.find('\0') != std::string_view::npos) {
    return InvalidArgument(content.name, " is not UTF-8 text; save it as UTF-8");
  }
  const absl::string_view trimmed = absl::StripTrailingAsciiWhitespace(Absl(text));
  if (trimmed.empty()) return InvalidArgument(content.name, " is empty");
  return absl::StrReplaceAll(trimmed, {{"\r\n", "\n"}});
}

}  // namespace tenon::config
