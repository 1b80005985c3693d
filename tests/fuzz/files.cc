// Files that users write.

#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "daemon/config/config.h"
#include "daemon/retrieval/chunks.h"
#include "daemon/system/capture.h"
#include "daemon/system/descriptors.h"
#include "providers/aws/profile.h"
#include "providers/scripted/script.h"
#include "providers/yaml/file.h"
#include "providers/yaml/parse.h"
#include "runtime/base/text.h"
#include "runtime/json/equal.h"
#include "tests/fuzz/target.h"

namespace tenon {
namespace {

constexpr const char* kMainFile = "main.yaml";
std::string_view main_file;
std::string_view other_file;

}  // namespace

// An input must never read a file or start a program. The linker takes these three in place of the
// real ones, and reports a duplicate symbol if it has to take one of those as well.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t) {
  return std::string(path == kMainFile ? main_file : other_file);
}

absl::StatusOr<std::string> CaptureOutput(const std::vector<std::string>&,
                                          const std::filesystem::path&, Duration) {
  return std::string(other_file);
}

absl::StatusOr<std::string> LoadDescriptorSet(const v1::ProtobufFiles&,
                                              const std::filesystem::path&) {
  return std::string(other_file);
}

namespace fuzz {
namespace {

// Empty if the text is refused.
std::string YamlAsJson(std::string_view text) {
  const absl::StatusOr<yaml::Node> node = yaml::Parse(text, "f");
  const absl::StatusOr<std::string> json = node.ok() ? yaml::ToJson(*node) : node.status();
  if (!json.ok())
    Require(absl::StartsWith(json.status().message(), "f:"), json.status().ToString());
  return json.value_or("");
}

bool IsPlainText(std::string_view text) {
  return IsUtf8(text) && text.find_first_of(std::string_view("\r\0", 2)) == text.npos &&
         text.find("\xEF\xBB\xBF") == text.npos;
}

std::string AsWindowsSavesIt(std::string_view text) {
  return "\xEF\xBB\xBF" + absl::StrReplaceAll(Absl(text), {{"\n", "\r\n"}});
}

const Target kYaml("yaml", [](std::string_view input) {
  const std::string json = YamlAsJson(input);
  if (json.empty()) return;
  const json::Document read = RequireJson(json);
  if (json::Document plain; plain.Parse(input).ok()) {
    Require(json::Equal(plain.root(), read.root()), json);
  }
  if (IsPlainText(input)) RequireSame(json, YamlAsJson(AsWindowsSavesIt(input)));
});

// The first line is what every `file:` and `exec:` gives.
const Target kConfig("config", [](std::string_view input) {
  std::tie(other_file, main_file) = FirstLine(input);
  config::Report report;
  const std::optional<config::Loaded> loaded = config::Load(kMainFile, report);
  Require(loaded.has_value() || !report.ok());
  for (const std::string& line : report.Lines()) Require(!line.empty());
  // Parsing checks that each string is UTF-8.
  if (report.ok()) Require(v1::Config().ParseFromString(loaded->config.SerializeAsString()));
});

const Target kScript("script", [](std::string_view input) {
  main_file = input;
  for (const scripted::Step& step : scripted::LoadScript(kMainFile).value_or(scripted::Script())) {
    Require(step.delay >= Duration::zero());
    if (const auto* reply = std::get_if<ModelReply>(&step.outcome)) {
      Require(v1::Message().ParseFromString(reply->message.SerializeAsString()));
    }
  }
});

const Target kAwsProfile("aws_profile", [](std::string_view input) {
  for (const bool is_config : {false, true}) {
    aws::Profile plain{.name = "a"};
    aws::Profile windows = plain;
    plain.Read(std::string(input), is_config);
    Require(plain.exists || plain.settings.empty());
    for (const auto& [key, value] : plain.settings) Require(value.find('\n') == value.npos, value);
    if (!IsPlainText(input)) continue;
    windows.Read(AsWindowsSavesIt(input), is_config);
    Require(plain.settings == windows.settings);
  }
});

// Empty if the text is refused.
std::string Chunked(std::string_view text) {
  constexpr size_t kChunkSize = 100;
  v1::Document document;
  document.set_id("a.md");
  document.set_text(std::string(text));
  const auto parsed = retrieval::ParseDocuments({document}, kChunkSize);
  if (!parsed.ok()) return "";
  std::string all = parsed->at(0).info.title();
  for (const retrieval::Chunk& chunk : parsed->at(0).chunks) {
    Require(!chunk.text.empty() && chunk.text.size() <= kChunkSize, chunk.text);
    Require(parsed->at(0).body.find(chunk.text) != std::string::npos, chunk.text);
    absl::StrAppend(&all, "\n", chunk.heading, "\n", chunk.text);
  }
  RequireUtf8(all);
  return all;
}

const Target kDocument("document", [](std::string_view input) {
  if (IsPlainText(input)) {
    RequireSame(Chunked(input), Chunked(AsWindowsSavesIt(input)));
  } else if (IsUtf8(input)) {
    Chunked(input);
  }
});

}  // namespace
}  // namespace fuzz
}  // namespace tenon
