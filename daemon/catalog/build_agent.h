#pragma once

#include <memory>

#include "daemon/catalog/agent.h"
#include "daemon/catalog/problem.h"
#include "daemon/catalog/resources.h"

namespace tenon {

// Resolves an agent's names and fills in its defaults. The result is of no use if any problem was
// added. An agent that is not `configured` came in a request, and so may not name a path, command,
// address or header.
std::shared_ptr<const Agent> BuildAgent(v1::Agent definition, bool configured,
                                        const Resources& resources, const ProblemSink& problems);

// The options with which an agent's output schema is compiled.
ShapeOptions OutputOptions(const v1::Agent& definition);

}  // namespace tenon
