#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "runtime/schema/node.h"
#include "runtime/shape/alternatives.h"
#include "runtime/shape/plan.h"

// What the objects and arrays of one Alternative hold.
namespace tenon::shape {

// What one position may hold.
struct Demand {
  // The value must fit all the nodes of at least one of these.
  std::vector<Nodes> options;
  // Subschemas that apply only sometimes, as `then` does. The wire form must have room for the
  // properties that they declare.
  Nodes possible;
  // What is known to apply whatever the option.
  Nodes certain;
};

struct Entry {
  std::string_view name;  // Empty for an item.
  Demand demand;
  bool required = false;
};

struct Contents {
  // An object's declared properties, or a tuple's items.
  std::vector<Entry> entries;
  // Any further properties or items. It has no options if the wire form has no room for them.
  Demand rest;
  // An object's `propertyNames`.
  Nodes names;
  // The schema says nothing of what is inside.
  bool free = false;
  // The schema forbids further properties.
  bool closed = false;
};

// The subschemas that apply only sometimes to an alternative's value, `inherited` among them.
Nodes PossibleNodes(const Alternative& alternative, Nodes inherited);

// A measure of the work in the two functions below, which look up each entry in each subschema.
size_t StepsForContents(const Nodes& certain, const Nodes& possible);

Contents ObjectContents(const Alternative& object, const Nodes& possible);
Contents ArrayContents(const Alternative& array, const Nodes& possible);

// Adds the subschemas that `object` applies to its property `name`.
void AddPropertyNodes(const schema::Node& object, std::string_view name, Nodes& nodes);

}  // namespace tenon::shape
