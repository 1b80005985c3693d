#include "daemon/engine/caller_tools.h"

#include "daemon/tools/sources.h"
#include "runtime/base/lru_cache.h"
#include "runtime/base/status.h"

namespace tenon {

absl::StatusOr<std::shared_ptr<const ToolList>> DefineCallerTools(
    const std::vector<v1::Tool>& tools) {
  static auto* const cache = new LruCache<const ToolList>(256, size_t{32} << 20);
  std::string key;
  for (const v1::Tool& tool : tools) {
    absl::StrAppend(&key, tool.ByteSizeLong(), ":");
    tool.AppendToString(&key);
  }
  if (auto list = cache->Find(key)) return list;
  ToolList list;
  for (const v1::Tool& tool : tools) {
    TENON_ASSIGN_OR_RETURN(list.emplace_back(), DefineTool(tool));
  }
  return cache->Add(std::move(key), std::make_shared<const ToolList>(std::move(list)));
}

Pending CallerCalls::Await(const std::string& call_id, Callback<v1::ToolResult> done) {
  auto [pending, deliver] =
      loop_.Expect<v1::ToolResult>(std::move(done), [this, call_id] { open_.erase(call_id); });
  if (closed_) {
    v1::ToolResult result;
    result.set_error("The tool did not run: the caller that serves it has closed its stream.");
    deliver(std::move(result));
  } else {
    open_[call_id] = std::move(deliver);
  }
  return std::move(pending);
}

bool CallerCalls::Answer(v1::ToolResult result) {
  const auto call = open_.extract(result.call_id());
  if (call.empty()) return false;
  call.mapped()(std::move(result));
  return true;
}

void CallerCalls::Close() {
  closed_ = true;
  for (auto& [id, deliver] : std::exchange(open_, {})) {
    v1::ToolResult result;
    result.set_error(
        "The caller that serves this tool closed its stream without a result. The call may or may "
        "not have taken effect.");
    deliver(std::move(result));
  }
}

}  // namespace tenon
