#pragma once

#include <memory>
#include <span>
#include <string>

#include "daemon/retrieval/retriever.h"
#include "runtime/run/toolbox.h"

namespace tenon {

// The search tool of a retrieval in tool mode. Its one argument is `query`.
ToolGroup SearchTool(const v1::Retrieval& config);

// Asks each retriever at once, and gives their passages in the retrievers' order, or the first
// error. `retrievers` must not be empty, and they must outlive the result.
Pending RetrieveAll(Loop& loop, std::span<const std::shared_ptr<Retriever>> retrievers,
                    const std::string& query, const Retriever::Context& context,
                    const std::string& tenant, store::Done<Passages> done);

}  // namespace tenon
