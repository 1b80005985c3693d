#include "daemon/cli/console.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "absl/strings/str_format.h"
#include "runtime/base/text.h"

namespace tenon::cli {
namespace {

bool Write(std::string_view text, std::FILE* stream) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fflush(stream) == 0;
}

}  // namespace

std::string Printable(std::string_view text) {
  const std::string utf8 = ToUtf8(text);
  std::string out;
  out.reserve(utf8.size());
  for (size_t i = 0; i < utf8.size(); ++i) {
    const auto byte = static_cast<unsigned char>(utf8[i]);
    if (byte == '\r' && utf8[i + 1] == '\n') continue;
    if (byte == 0xC2 && static_cast<unsigned char>(utf8[i + 1]) < 0xA0) {
      absl::StrAppendFormat(&out, "\\u%04x", static_cast<unsigned char>(utf8[++i]));
    } else if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F) {
      absl::StrAppendFormat(&out, "\\u%04x", byte);
    } else {
      out += utf8[i];
    }
  }
  return out;
}

bool Print(std::string_view text) {
  static const bool kTerminal = isatty(STDOUT_FILENO) != 0;
  if (kTerminal ? Write(Printable(text), stdout) : Write(text, stdout)) return true;
  if (errno != EPIPE) {
    Fail(Exit::kFailed,
         "cannot write to standard output: " + std::generic_category().message(errno));
  }
  return false;
}

void Say(std::string_view text) { Write(Printable(text) + "\n", stderr); }

Exit Fail(Exit exit, std::string_view message) {
  Say("tenon: " + std::string(message));
  return exit;
}

Exit Fail(Exit exit, const absl::Status& error) { return Fail(exit, Std(error.message())); }

}  // namespace tenon::cli
