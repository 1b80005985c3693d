#pragma once

#include <cstddef>

#include "runtime/json/value.h"

namespace tenon::json {

// Equality as JSON Schema has it: 1 equals 1.0, and the order of properties does not matter.
bool Equal(Value a, Value b);

// The same for Equal values, within one process.
size_t Hash(Value value);

}  // namespace tenon::json
