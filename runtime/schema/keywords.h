#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/schema/schema.h"

namespace tenon::schema {

class Compiler;
class KeywordReader;
struct Resource;

// What a keyword's value must look like.
enum class Form : uint8_t {
  kAnything,
  kText,
  kFlag,
  kDecimal,
  kPositive,
  kCount,
  kDecimalOrFlag,
  kList,
  kNames,
  kTypeNames,
  kSchema,
  kSchemaList,
  kSchemaOrList,
  kSchemaMap,
  kNamesMap,
  kSchemaOrNamesMap,
};

enum class Role : uint8_t {
  // These two have no effect on validation, and mean the same in every draft.
  kAnnotation,
  kDefinitions,
  kCore,
  kApplicator,
  kValidation,
};

struct Keyword {
  std::string_view name;
  Form form = Form::kAnything;
  Role role = Role::kAnnotation;
  // Stores a value of the right form in the node. Null if there is nothing to store.
  void (*read)(KeywordReader&) = nullptr;
  // Later drafts keep every keyword here: dropping a constraint would pass wrong values.
  Draft since = Draft::k4;
};

std::span<const Keyword> Keywords();

// Null for an unknown name.
const Keyword* FindKeyword(std::string_view name);

// Fills `node` from its source, an object.
void ReadKeywords(Compiler& compiler, Resource& resource, Node& node);

}  // namespace tenon::schema
