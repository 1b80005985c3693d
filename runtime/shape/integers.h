#pragma once

#include "runtime/json/arena.h"
#include "runtime/json/value.h"
#include "runtime/shape/plan.h"

namespace tenon::shape {

// `value` with 3.0 and 3e0 written as 3 wherever `nodes` want an integer, since typed decoders
// refuse the first two. Every other number keeps its digits.
json::Value WithPlainIntegers(const Nodes& nodes, json::Value value, json::Arena& arena);

}  // namespace tenon::shape
