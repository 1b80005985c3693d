#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/json/arena.h"
#include "runtime/json/writer.h"
#include "runtime/schema/node.h"

// Compiled subschemas, back as the keywords of draft 2020-12.
namespace tenon::shape {

// One keyword of a subschema.
struct Term {
  enum class Holds : uint8_t { kData, kSchema, kSchemaList, kSchemaMap };
  struct Child {
    std::string_view key;
    const schema::Node* node;
  };

  std::string_view name;
  // The types of value that it constrains; none for an annotation.
  schema::Types applies_to = 0;
  Holds holds = Holds::kData;
  json::Value data;
  std::vector<Child> children;
};

// A reference is the term `$ref`, holding its target. Some data is put in `arena`.
std::vector<Term> TermsOf(const schema::Node& node, json::Arena& arena);

// Writes the term's value, and leaves its subschemas to `write_child`.
void WriteTermValue(const Term& term, json::Writer& out,
                    absl::FunctionRef<void(const schema::Node&)> write_child);

// JSON text for a model to read in a description, with references written out.
struct Sketch {
  std::string text;
  // False if it was cut, being recursive or longer than kMaxSketchBytes.
  bool complete = true;
};
inline constexpr size_t kMaxSketchBytes = 4096;

// The terms as one schema object.
Sketch SketchOf(std::span<const Term> terms);

// Adds a line to a description, unless it is empty.
void AddLine(std::string& text, std::string_view line);

}  // namespace tenon::shape
