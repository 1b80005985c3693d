#include "daemon/cli/index.h"

#include <unistd.h>

#include <cstdio>
#include <future>

#include "daemon/catalog/catalog.h"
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

class LocalIndex : public IndexTarget {
 public:
  LocalIndex(OpenedConfig opened, const IndexArguments& arguments)
      : opened_(std::move(opened)), scope_{arguments.collection, arguments.tenant} {}

  std::filesystem::path base() const override { return opened_.loaded.base; }

  absl::StatusOr<v1::IndexProgress> Put(std::vector<v1::Document> documents,
                                        Progress progress) override {
    return Await<v1::IndexProgress>(*opened_.engine, [&](Loop& loop, auto done) {
      return collections().Put(loop, scope_, std::move(documents), progress, std::move(done));
    });
  }

  absl::StatusOr<int64_t> Delete(const std::vector<std::string>& ids) override {
    return Await<int64_t>(*opened_.engine, [&](Loop& loop, auto done) {
      return collections().Delete(loop, scope_, ids, std::move(done));
    });
  }

 private:
  Collections& collections() const { return *opened_.engine->catalog()->collections(); }

  const OpenedConfig opened_;
  const CollectionScope scope_;
};

absl::StatusOr<std::string> Put(IndexTarget& target, const std::vector<std::string>& names) {
  const std::vector<std::filesystem::path> paths(names.begin(), names.end());
  auto documents = ReadDocuments(paths, target.base());
  if (!documents.ok()) return InvalidArgument(documents.status().message());
  const auto total = target.Put(*std::move(documents), ShowProgress);
  DrawOnTerminal("");
  if (!total.ok()) return total.status();
  return absl::StrCat("indexed ", total->documents(), " documents (", total->documents_unchanged(),
                      " unchanged), ", total->chunks(), " passages");
}

absl::StatusOr<std::string> Delete(IndexTarget& target, const std::vector<std::string>& ids) {
  TENON_ASSIGN_OR_RETURN(const int64_t count, target.Delete(ids));
  return absl::StrCat("deleted ", count, " of ", ids.size(), " documents");
}

Exit Change(IndexTarget& target, const IndexArguments& arguments) {
  const absl::StatusOr<std::string> summary =
      (arguments.remove ? Delete : Put)(target, arguments.paths);
  if (summary.ok()) return Print(*summary + "\n") ? Exit::kOk : Exit::kFailed;
  const bool misuse =
      absl::IsInvalidArgument(summary.status()) || absl::IsNotFound(summary.status());
  return Fail(misuse ? Exit::kUsage : Exit::kFailed, summary.status());
}

}  // namespace

Exit Index(const IndexArguments& arguments) {
  if (arguments.config.empty()) {
    const absl::StatusOr<std::unique_ptr<IndexTarget>> remote = OpenRemoteIndex(arguments);
    return remote.ok() ? Change(**remote, arguments) : Fail(Exit::kUsage, remote.status());
  }
  std::optional<OpenedConfig> opened = OpenConfig(arguments.config);
  if (!opened) return Exit::kUsage;
  LocalIndex local(*std::move(opened), arguments);
  return Change(local, arguments);
}

}  // namespace tenon::cli
