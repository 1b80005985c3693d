#pragma once

#include <string>
#include <vector>

#include "runtime/schema/violation.h"
#include "tenon/v1/schema.pb.h"

namespace tenon::shape {

// The typed message as JSON Schema text, with its properties in order. Adds to `problems` what
// cannot be written: a missing type, a repeated name, a `*_json` field that is not what it says.
std::string TypedToJson(const v1::Schema& typed, std::vector<schema::Problem>& problems);

}  // namespace tenon::shape
