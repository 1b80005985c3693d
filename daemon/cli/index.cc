#include <unistd.h>

#include <cstdio>
#include <future>

#include "daemon/catalog/catalog.h"
#include "daemon/cli/commands.h"
#include "daemon/cli/console.h"
#include "daemon/cli/open_config.h"
#include "daemon/retrieval/files.h"
#include "runtime/base/status.h"

namespace tenon::cli {
namespace {

// Calls `start(loop, done)` on the engine's worker, and waits for the result.
template <typename T, typename Start>
absl::StatusOr<T> Await(Engine& engine, Start start) {
  std::promise<absl::StatusOr<T>> promise;
  std::future<absl::StatusOr<T>> result = promise.get_future();
  engine.Perform([&](Loop& loop, Callback<> release) {
    return start(loop, [promise = std::move(promise),
                        release = std::move(release)](absl::StatusOr<T> value) mutable {
      release();
      promise.set_value(std::move(value));
    });
  });
  return result.get();
}

void DrawOnTerminal(const std::string& line) {
  if (isatty(STDERR_FILENO) != 0) std::fputs(("\r\x1b[K" + line).c_str(), stderr);
}

void ShowProgress(const v1::IndexProgress& progress) {
  DrawOnTerminal(absl::StrCat(progress.documents_done(), " of ", progress.documents(),
                              " documents, ", progress.chunks_done(), " of ", progress.chunks(),
                              " passages"));
}

absl::StatusOr<std::string> Put(const OpenedConfig& opened, const CollectionScope& scope,
                                const std::vector<std::string>& names) {
  const std::vector<std::filesystem::path> paths(names.begin(), names.end());
  auto documents = ReadDocuments(paths, opened.loaded.base);
  if (!documents.ok()) return InvalidArgument(documents.status().message());
  const auto collections = opened.engine->catalog()->collections();
  const auto total = Await<v1::IndexProgress>(*opened.engine, [&](Loop& loop, auto done) {
    return collections->Put(loop, scope, *std::move(documents), ShowProgress, std::move(done));
  });
  DrawOnTerminal("");
  if (!total.ok()) return total.status();
  return absl::StrCat("indexed ", total->documents(), " documents (", total->documents_unchanged(),
                      " unchanged), ", total->chunks(), " passages");
}

absl::StatusOr<std::string> Delete(const OpenedConfig& opened, const CollectionScope& scope,
                                   const std::vector<std::string>& ids) {
  const auto collections = opened.engine->catalog()->collections();
  const auto count = Await<int64_t>(*opened.engine, [&](Loop& loop, auto done) {
    return collections->Delete(loop, scope, ids, std::move(done));
  });
  if (!count.ok()) return count.status();
  return absl::StrCat("deleted ", *count, " of ", ids.size(), " documents");
}

}  // namespace

Exit Index(const IndexArguments& arguments) {
  const std::optional<OpenedConfig> opened = OpenConfig(arguments.config, Workers::kOne);
  if (!opened) return Exit::kUsage;
  const absl::StatusOr<std::string> summary = (arguments.remove ? Delete : Put)(
      *opened, {arguments.collection, arguments.tenant}, arguments.paths);
  if (summary.ok()) return Print(*summary + "\n") ? Exit::kOk : Exit::kFailed;
  const bool misuse =
      absl::IsInvalidArgument(summary.status()) || absl::IsNotFound(summary.status());
  return Fail(misuse ? Exit::kUsage : Exit::kFailed, summary.status());
}

}  // namespace tenon::cli
