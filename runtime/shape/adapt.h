#pragma once

#include <string>
#include <vector>

#include "runtime/schema/schema.h"
#include "runtime/shape/dialect.h"
#include "runtime/shape/plan.h"

namespace tenon::shape {

// A schema in one dialect; WireSchema describes the members.
struct Adaptation {
  Plan plan;
  std::string obstacle;
  std::string json;
  std::vector<std::string> notes;
  int optional_properties = 0;
  int union_properties = 0;
};

struct AdaptOptions {
  Dialect dialect = Dialect::kPlain;
  // Where a string or an integer will do, asks for the string. For protobuf's 64-bit integers.
  bool integers_as_strings = false;
};

// The result refers to `schema`.
Adaptation Adapt(const schema::Schema& schema, AdaptOptions options);

// The steps of Adapt, each in a file of its own. A step that fails sets `obstacle`.

// planner.cc: fills in the plan's root and forms, and the notes.
void MakePlan(const schema::Node& root, AdaptOptions options, Adaptation& adaptation);
// limits.cc: checks the plan's recursion and depth, and counts what Anthropic limits.
void CheckStructure(Dialect dialect, Adaptation& adaptation);
// ambiguity.cc: checks that no wire value can be restored in two ways.
void CheckReversible(Adaptation& adaptation);
// write_plan.cc: writes `json`.
struct WireSize {
  size_t properties = 0;
  size_t enum_values = 0;
  size_t name_and_value_bytes = 0;
  // The most bytes in one enum of over 250 values.
  size_t long_enum_bytes = 0;
};
WireSize WritePlan(Dialect dialect, Adaptation& adaptation);
// limits.cc
void CheckSize(Dialect dialect, const WireSize& size, Adaptation& adaptation);

// loose.cc: whether kLoose can do without a wrapper, and its `json`.
bool IsPlainObject(const schema::Node& root);
void WriteLoose(const schema::Schema& schema, Adaptation& adaptation);

}  // namespace tenon::shape
