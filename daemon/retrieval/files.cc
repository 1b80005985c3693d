#include "daemon/retrieval/files.h"

#include <set>

#include "absl/strings/match.h"
#include "daemon/retrieval/chunks.h"
#include "providers/yaml/file.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon {
namespace {

namespace fs = std::filesystem;

absl::Status Collect(const fs::path& folder, std::set<fs::path>& files) {
  bool found = false;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    std::error_code dangling;
    if (name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if ((retrieval::IsMarkdownName(name) || absl::EndsWithIgnoreCase(name, ".txt")) &&
               entry->is_regular_file(dangling)) {
      files.insert(entry->path());
      found = true;
    }
  }
  if (error) return InvalidArgument("cannot list ", ToUtf8(folder.string()), ": ", error.message());
  if (found) return absl::OkStatus();
  return InvalidArgument(ToUtf8(folder.string()), " has no .md, .markdown, .mdx or .txt file");
}

fs::path Resolved(const fs::path& path) {
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(fs::absolute(path.empty() ? "." : path, error), error);
  return error ? path : resolved;
}

}  // namespace

absl::StatusOr<std::vector<v1::Document>> ReadDocuments(std::span<const fs::path> paths,
                                                        const fs::path& base) {
  std::set<fs::path> files;
  for (const fs::path& path : paths) {
    std::error_code unreadable;
    if (fs::is_directory(path, unreadable)) {
      TENON_RETURN_IF_ERROR(Collect(Resolved(path), files));
    } else {
      files.insert(Resolved(path.parent_path()) / path.filename());
    }
  }
  const fs::path root = Resolved(base);
  std::vector<v1::Document> documents;
  for (const fs::path& file : files) {
    TENON_ASSIGN_OR_RETURN(std::string text, ReadFile(file, retrieval::kMaxDocumentBytes));
    std::string id = file.lexically_relative(root);
    if (!IsUtf8(id)) return InvalidArgument("the name of ", ToUtf8(id), " is not UTF-8");
    if (!IsUtf8(text) || text.find('\0') != std::string::npos) {
      return InvalidArgument(id, " is not UTF-8 text; convert it, or save it as UTF-8");
    }
    v1::Document& document = documents.emplace_back();
    document.set_id(std::move(id));
    document.set_text(std::move(text));
  }
  return documents;
}

}  // namespace tenon
