#include "daemon/server/tokens.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "providers/yaml/file.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "tenon/v1/config.pb.h"

namespace tenon {
namespace {

constexpr size_t kMinTokenSize = 16;
constexpr size_t kMaxTokenSize = 4096;

std::array<unsigned char, SHA256_DIGEST_LENGTH> Digest(std::string_view token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

absl::StatusOr<std::vector<std::string>> ReadEntry(const v1::Token& entry,
                                                   const std::filesystem::path& base) {
  if (entry.file().empty()) return InvalidArgument("`file` is needed");
  if (entry.has_tenant() && entry.tenant().empty()) {
    return InvalidArgument("`tenant` is empty (to allow every tenant, leave the key out)");
  }
  if (std::ranges::any_of(entry.agents(), &std::string::empty)) {
    return InvalidArgument("`agents` has an empty id");
  }
  const std::filesystem::path file = base / entry.file();
  if (std::error_code ignored; std::filesystem::is_other(file, ignored)) {
    return InvalidArgument(file.string(), " must be a regular file, which can be read again");
  }
  return ReadTokenFile(file);
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadTokenFile(const std::filesystem::path& file) {
  TENON_ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
  std::vector<std::string> tokens;
  int number = 0;
  for (absl::string_view line : absl::StrSplit(Absl(WithoutByteOrderMark(text)), '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || absl::StartsWith(line, "#")) continue;
    if (line.size() < kMinTokenSize || line.size() > kMaxTokenSize ||
        !std::ranges::all_of(line, absl::ascii_isgraph)) {
      return InvalidArgument(file.string(), ":", number, ": a token has ", kMinTokenSize, " to ",
                             kMaxTokenSize,
                             " ASCII characters and no space; `openssl rand -hex 32` makes one");
    }
    tokens.emplace_back(line);
  }
  if (tokens.empty()) return InvalidArgument(file.string(), " has no token");
  return tokens;
}

Tokens Tokens::Read(const v1::Config& config, const std::filesystem::path& base,
                    const ProblemSink& problems) {
  Tokens tokens;
  std::map<std::string, int> owners;
  for (int i = 0; i < config.tokens_size(); ++i) {
    const v1::Token& entry = config.tokens(i);
    Caller& caller = tokens.callers_.emplace_back();
    if (entry.has_tenant()) caller.tenant = entry.tenant();
    caller.agents.insert(entry.agents().begin(), entry.agents().end());

    const absl::StatusOr<std::vector<std::string>> lines = ReadEntry(entry, base);
    if (!(problems / i).Check(lines.status())) continue;
    for (const std::string& token : *lines) {
      int& owner = owners.try_emplace(token, i).first->second;
      if (owner == i) continue;
      (problems / i).Add("one of its tokens is in an earlier entry too, so its rights are unclear");
      owner = -1;
    }
  }
  for (const auto& [token, owner] : owners) {
    if (owner >= 0) tokens.entries_.push_back({Digest(token), static_cast<size_t>(owner)});
  }
  return tokens;
}

const Caller* Tokens::Find(std::string_view token) const {
  const auto digest = Digest(token);
  const Caller* found = nullptr;
  for (const Entry& entry : entries_) {
    if (CRYPTO_memcmp(entry.digest.data(), digest.data(), digest.size()) == 0) {
      found = &callers_[entry.caller];
    }
  }
  return found;
}

}  // namespace tenon
