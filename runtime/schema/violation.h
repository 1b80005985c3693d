#pragma once

#include <string>

namespace tenon::schema {

// One way in which a value does not fit a schema.
struct Violation {
  // The JSON Pointer of the offending value.
  std::string pointer;
  // The same, with `*` for each property name that the schema does not declare. Such a name is
  // the model's text, so callers of a run get this one.
  std::string masked_pointer;
  std::string keyword;
  // What was expected, in the schema's words only: it never quotes the value.
  std::string message;
};

// One fault in a schema itself.
struct Problem {
  // A JSON Pointer into the schema.
  std::string pointer;
  std::string message;
};

}  // namespace tenon::schema
