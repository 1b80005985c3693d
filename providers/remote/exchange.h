#pragma once

#include "providers/limiter/limiter.h"
#include "providers/remote/endpoint.h"
#include "providers/wire/protocol.h"
#include "runtime/base/pending.h"
#include "runtime/contracts/model.h"

namespace tenon::remote {

// Model::Call over HTTP: encodes the request, waits for a place, signs, sends and decodes.
// Everything but `request` must outlive the result.
Pending Call(Loop& loop, const Endpoint& endpoint, Limiter& limiter, const wire::Target& target,
             const ModelRequest& request, ModelListener& listener);

}  // namespace tenon::remote
