#include "daemon/system/words.h"

#include <cstdlib>
#include <optional>

#include "absl/strings/ascii.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon {
namespace {

char TakeChar(std::string_view& text) {
  const char first = text.front();
  text.remove_prefix(1);
  return first;
}

bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string TakeName(std::string_view& text) {
  std::string name;
  while (!text.empty() && (text[0] == '_' || absl::ascii_isalpha(text[0]) ||
                           (!name.empty() && absl::ascii_isdigit(text[0])))) {
    name += TakeChar(text);
  }
  return name;
}

// Consumes what follows a dollar sign, and appends what the two stand for.
absl::Status TakeVariable(std::string_view& text, std::string& out) {
  const bool braced = TakePrefix(text, "{");
  const std::string name = TakeName(text);
  if (!braced && name.empty()) {
    TakePrefix(text, "$");
    out += '$';
    return absl::OkStatus();
  }
  std::optional<std::string_view> fallback;
  if (braced && TakePrefix(text, ":-")) {
    fallback = text.substr(0, text.find('}'));
    text.remove_prefix(fallback->size());
  }
  if (braced && (name.empty() || !TakePrefix(text, "}"))) {
    return InvalidArgument(
        "write a variable as $NAME, ${NAME} or ${NAME:-default}, and a dollar sign as $$");
  }
  const char* value = std::getenv(name.c_str());
  if (fallback && (value == nullptr || *value == '\0')) {
    out += *fallback;
  } else if (value == nullptr) {
    return InvalidArgument("the environment variable ", name,
                           " is not set; set it, or write $$ for a dollar sign");
  } else if (!IsUtf8(value)) {
    return InvalidArgument("the environment variable ", name, " is not UTF-8 text");
  } else {
    out += value;
  }
  return absl::OkStatus();
}

// Consumes text up to and including the closing `quote`.
absl::Status TakeQuoted(std::string_view& text, char quote, std::string& word) {
  while (!text.empty()) {
    const char next = TakeChar(text);
    if (next == quote) return absl::OkStatus();
    if (quote == '"' && next == '$') {
      TENON_RETURN_IF_ERROR(TakeVariable(text, word));
    } else if (quote == '"' && next == '\\' && text.find_first_of("\"\\$`") == 0) {
      word += TakeChar(text);
    } else {
      word += next;
    }
  }
  return InvalidArgument("the command has a ", std::string(1, quote), " that is never closed");
}

absl::StatusOr<std::string> TakeWord(std::string_view& text) {
  std::string word;
  while (!text.empty() && !absl::ascii_isspace(text[0])) {
    const char next = TakeChar(text);
    if (next == '"' || next == '\'') {
      TENON_RETURN_IF_ERROR(TakeQuoted(text, next, word));
    } else if (next == '\\' && !text.empty()) {
      if (!TakePrefix(text, "\n")) word += TakeChar(text);
    } else if (next == '$' && !text.starts_with('(')) {
      TENON_RETURN_IF_ERROR(TakeVariable(text, word));
    } else if (std::string_view("|&;<>`$").find(next) != std::string_view::npos) {
      return InvalidArgument("no shell runs the command, so its ", std::string(1, next),
                             " would have no effect; put it in quotes, or use sh -c '...'");
    } else {
      word += next;
    }
  }
  return word;
}

}  // namespace

absl::StatusOr<std::string> ExpandVariables(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    if (const char next = TakeChar(text); next == '$') {
      TENON_RETURN_IF_ERROR(TakeVariable(text, out));
    } else {
      out += next;
    }
  }
  return out;
}

absl::StatusOr<std::vector<std::string>> SplitCommand(std::string_view command) {
  std::vector<std::string> words;
  command = Std(absl::StripAsciiWhitespace(Absl(command)));
  while (!command.empty()) {
    if (command[0] == '\n') {
      return InvalidArgument(
          "the command has more than one line; join them with a backslash, or use sh -c '...'");
    }
    if (absl::ascii_isspace(command[0])) {
      command.remove_prefix(1);
    } else if (!TakePrefix(command, "\\\n")) {
      TENON_ASSIGN_OR_RETURN(words.emplace_back(), TakeWord(command));
    }
  }
  if (words.empty()) return InvalidArgument("the command is empty");
  return words;
}

}  // namespace tenon
