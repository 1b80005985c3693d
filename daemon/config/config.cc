#include "daemon/config/config.h"

#include <algorithm>

#include "daemon/config/reader.h"
#include "providers/yaml/parse.h"
#include "runtime/json/writer.h"

namespace tenon::config {
namespace {

namespace fs = std::filesystem;

// A pipe has no folder, so its paths start at the working directory.
fs::path FolderOf(const fs::path& file) {
  std::error_code ignored;
  const bool piped = !fs::is_regular_file(file, ignored) || file == "/dev/stdin";
  return piped ? fs::path() : file.parent_path();
}

void ReadInterlocutor(const yaml::Entry& entry, Reader& reader, v1::Config& config) {
  const yaml::Node* name = entry.value.Find("name");
  const std::string id = name != nullptr && name->is_scalar() ? name->text : "assistant";
  const Place place{{"agents", id}, entry.key, entry.mark};
  if (config.agents().contains(id)) {
    reader.report().Add(place, "`agents` also has an agent " + json::Quote(id) + "; rename one");
    return;
  }
  reader.report().Visit(place);
  reader.ReadMessage(entry.value, place, (*config.mutable_agents())[id], kInterlocutorKeys);
}

}  // namespace

std::optional<Loaded> Load(const fs::path& file, Report& report) {
  absl::StatusOr<yaml::Node> root = yaml::ParseFile(file);
  if (!root.ok()) {
    report.AddPositioned({}, root.status());
    return std::nullopt;
  }
  const Place top{.mark = root->mark};
  if (!root->is_map()) {
    report.Add(top, absl::StrCat(root->is_null() ? "the file is empty" : "this is not a config",
                                 "; the smallest has one agent, such as\n",
                                 "  agents:\n    helper: {provider: openai, model: gpt-5.2}"));
    return std::nullopt;
  }

  // `x-*` keys are a home for anchors.
  std::erase_if(root->entries,
                [](const yaml::Entry& entry) { return entry.key.starts_with("x-"); });
  std::optional<yaml::Entry> interlocutor;
  if (const auto entry = std::ranges::find(root->entries, kInterlocutor, &yaml::Entry::key);
      entry != root->entries.end()) {
    interlocutor = std::move(*entry);
    root->entries.erase(entry);
  }

  const fs::path folder = FolderOf(file);
  std::error_code ignored;
  Loaded loaded{.base = folder.empty() ? fs::current_path(ignored) : fs::absolute(folder, ignored)};
  Reader reader(folder, report);
  report.Visit(top);
  reader.ReadMessage(*root, top, loaded.config);
  if (interlocutor) ReadInterlocutor(*interlocutor, reader, loaded.config);
  return loaded;
}

std::shared_ptr<const Shape> LoadSchema(const fs::path& file, ShapeOptions options,
                                        Report& report) {
  absl::StatusOr<yaml::Node> root = yaml::ParseFile(file);
  if (!root.ok()) {
    report.AddPositioned({}, root.status());
    return nullptr;
  }
  const Place top{.mark = root->mark};
  report.Visit(top);
  v1::SchemaSource source;
  return Reader(FolderOf(file), report).CompileSchema(*std::move(root), top, options, source);
}

}  // namespace tenon::config
