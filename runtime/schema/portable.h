#pragma once

#include <vector>

#include "runtime/json/value.h"
#include "runtime/schema/violation.h"

namespace tenon::schema {

// Where a schema leaves the portable subset. Faults that any profile refuses are left to the
// compiler.
std::vector<Problem> CheckPortable(json::Value schema);

}  // namespace tenon::schema
