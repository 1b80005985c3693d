#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/schema/compiler.h"
#include "runtime/schema/keywords.h"

namespace tenon::schema {

// One keyword of one subschema, while it is being compiled. Private to this folder.
class KeywordReader {
 public:
  // Checks that the key is a keyword of this draft and its value has the right form, and reads it.
  // Up to draft 7, a `$ref` voids the constraints beside it: that is `only_reference`.
  void Read(bool only_reference);

  // The value, in the form that the keyword has.
  uint32_t Count() const;
  const Node* Subschema() { return compiler.Add(value, &node, Steps(), &resource); }
  const Node* Subschema(const json::Member& member);
  std::vector<const Node*> Subschemas();
  Types TypeSet();

  // Null, with a complaint, if it is no regular expression.
  const Pattern* PatternOf(std::string_view source);

  void Complain(std::string message) { compiler.Complain(node, Steps(), std::move(message)); }

  Compiler& compiler;
  Resource& resource;
  Node& node;
  std::string_view key;
  const json::Value& value;

 private:
  std::string Steps() const;
  void RejectUnknownKey();
};

}  // namespace tenon::schema
