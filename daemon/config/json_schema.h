#pragma once

#include <string>

namespace tenon::config {

// A JSON Schema (draft 7) of the config file, for editors. It is made from the protos by the rules
// that Reader follows, with their comments as descriptions.
std::string ConfigJsonSchema();

}  // namespace tenon::config
