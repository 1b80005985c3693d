#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "providers/yaml/node.h"

namespace tenon::config {

// Like yaml::ToJson, but it minds where YAML's typing defeats a schema's author: `type: null`
// becomes the name of that type, and an unquoted `1.10` or `true` among the values of a string,
// which could never match, is an error.
absl::StatusOr<std::string> SchemaToJson(yaml::Node& schema);

}  // namespace tenon::config
