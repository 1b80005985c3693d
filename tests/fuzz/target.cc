#include "tests/fuzz/target.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <string>

#include "runtime/base/text.h"

namespace tenon::fuzz {
namespace {

using Run = void (*)(std::string_view);

std::map<std::string_view, Run>& Targets() {
  static std::map<std::string_view, Run> targets;
  return targets;
}

Run chosen = nullptr;

}  // namespace

Target::Target(std::string_view name, Run run) { Targets()[name] = run; }

void Require(bool holds, std::string_view evidence, std::source_location where) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: a property is broken\n", where.file_name(), where.line());
  if (!evidence.empty()) std::fwrite(evidence.data(), 1, evidence.size(), stderr);
  std::fputc('\n', stderr);
  std::abort();
}

void RequireSame(std::string_view a, std::string_view b, std::source_location where) {
  if (a != b) Require(false, std::string(a).append("\n  is not\n").append(b), where);
}

void RequireUtf8(std::string_view text, std::source_location where) {
  Require(IsUtf8(text), text, where);
}

json::Document RequireJson(std::string_view text, std::source_location where) {
  json::Document document;
  const absl::Status status = document.Parse(text);
  if (!status.ok()) Require(false, status.ToString().append("\n").append(text), where);
  return document;
}

std::pair<std::string_view, std::string_view> FirstLine(std::string_view input) {
  const size_t end = input.find('\n');
  if (end == std::string_view::npos) return {input, ""};
  return {input.substr(0, end), input.substr(end + 1)};
}

std::vector<std::string_view> Lines(std::string_view input) {
  std::vector<std::string_view> lines;
  while (!input.empty()) std::tie(lines.emplace_back(), input) = FirstLine(input);
  return lines;
}

std::vector<std::string_view> Pieces(std::string_view bytes) {
  std::minstd_rand random(std::hash<std::string_view>()(bytes));
  const size_t longest = size_t{1} << random() % 7;
  std::vector<std::string_view> pieces;
  while (!bytes.empty()) {
    bytes.remove_prefix(pieces.emplace_back(bytes.substr(0, 1 + random() % longest)).size());
  }
  return pieces;
}

}  // namespace tenon::fuzz

// Without TENON_FUZZ_TARGET, the program lists its targets.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const auto& targets = tenon::fuzz::Targets();
  const char* name = std::getenv("TENON_FUZZ_TARGET");
  if (name != nullptr && targets.contains(name)) {
    tenon::fuzz::chosen = targets.at(name);
    return 0;
  }
  if (name != nullptr) std::printf("There is no target %s. There are:\n", name);
  for (const auto& target : targets) std::puts(std::string(target.first).c_str());
  std::exit(name == nullptr ? 0 : 2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tenon::fuzz::chosen({reinterpret_cast<const char*>(data), size});
  return 0;
}
