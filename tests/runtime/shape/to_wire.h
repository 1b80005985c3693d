#pragma once

#include <optional>

#include "runtime/json/arena.h"
#include "runtime/shape/plan.h"

// The direction that only a model takes in the product: from the caller's form to the wire's.
namespace tenon::shape {

// Whether a value that fits `root` has only what the schema declares: no property that it merely
// tolerates beside declared ones, and no type that it allows only by omitting `type` beside
// keywords for another. This looks at the caller's schema, not at any Plan.
bool IsDeclared(const schema::Node& root, json::Value value);

// Nothing if the plan has no room for the value.
std::optional<json::Value> ToWire(const Plan& plan, json::Value value, json::Arena& arena);

}  // namespace tenon::shape
