#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/schema/schema.h"

namespace tenon::schema {

// The draft that a value of `$schema` names, with either scheme and with or without `#`.
std::optional<Draft> DraftNamed(std::string_view uri);

// For a schema that describes schemas by referring to a draft's metaschema: a stand-in built from
// the table of keywords, with the same named definitions. Empty if `uri` names no draft.
std::string Metaschema(std::string_view uri);

}  // namespace tenon::schema
