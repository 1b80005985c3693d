#include "daemon/catalog/lookup.h"

#include <algorithm>
#include <iterator>

#include "runtime/shape/shape.h"

namespace tenon {
namespace {

struct Searches : Operation {
  void OnFound(size_t index, absl::StatusOr<Passages> result) {
    if (!result.ok()) {
      calls.clear();
      return std::exchange(done, nullptr)(result.status());
    }
    found[index] = *std::move(result);
    if (++finished < found.size()) return;
    Passages all;
    for (Passages& some : found) std::ranges::move(some, std::back_inserter(all));
    std::exchange(done, nullptr)(std::move(all));
  }

  store::Done<Passages> done;
  std::vector<Passages> found;
  size_t finished = 0;
  std::vector<Pending> calls;
};

}  // namespace

ToolGroup SearchTool(const v1::Retrieval& config) {
  const std::string usual =
      config.collection().empty() ? "search" : "search_" + config.collection();
  ToolDefinition tool{
      .name = config.name().empty() ? usual : config.name(),
      .description = config.description().empty()
                         ? "Searches the documents, and gives the passages that match best."
                         : config.description(),
      .input = Shape::FromJson(R"({"type":"object","properties":{"query":{"type":"string"}},)"
                               R"("required":["query"],"additionalProperties":false})")
                   .value(),
      .idempotent = true};
  return {"retrieval", std::make_shared<const ToolList>(ToolList{std::move(tool)})};
}

Pending RetrieveAll(Loop& loop, std::span<const std::shared_ptr<Retriever>> retrievers,
                    const std::string& query, const Retriever::Context& context,
                    const std::string& tenant, store::Done<Passages> done) {
  auto searches = std::make_unique<Searches>();
  searches->done = std::move(done);
  searches->found.resize(retrievers.size());
  for (size_t i = 0; i < retrievers.size(); ++i) {
    searches->calls.push_back(retrievers[i]->Retrieve(
        loop, query, context, tenant, [self = searches.get(), i](absl::StatusOr<Passages> result) {
          self->OnFound(i, std::move(result));
        }));
  }
  return searches;
}

}  // namespace tenon
