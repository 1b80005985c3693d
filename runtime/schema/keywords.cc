#include "runtime/schema/keywords.h"

#include <algorithm>
#include <utility>

#include "runtime/schema/format.h"
#include "runtime/schema/keyword_reader.h"

namespace tenon::schema {
namespace {

using enum Form;
using enum Role;
using enum Draft;

// Longer lists get an index.
constexpr size_t kShortList = 8;

template <auto kField>
void Store(KeywordReader& in) {
  auto& field = in.node.*kField;
  using Field = std::remove_reference_t<decltype(field)>;
  if constexpr (std::is_same_v<Field, const Node*>) {
    field = in.Subschema();
  } else if constexpr (std::is_same_v<Field, std::vector<const Node*>>) {
    field = in.Subschemas();
  } else if constexpr (std::is_same_v<Field, std::string_view>) {
    field = in.value.string();
  } else {
    field = in.value;
  }
}

template <Count Node::* kField>
void StoreMin(KeywordReader& in) {
  (in.node.*kField).min = in.Count();
}

template <Count Node::* kField>
void StoreMax(KeywordReader& in) {
  (in.node.*kField).max = in.Count();
}

std::vector<std::string_view> Names(json::Value list) {
  std::vector<std::string_view> names;
  absl::flat_hash_set<std::string_view> seen;
  for (const json::Value name : list.items()) {
    if (seen.insert(name.string()).second) names.push_back(name.string());
  }
  return names;
}

void ReadReference(KeywordReader& in) {
  in.compiler.Defer({&in.node, &in.resource, in.key, in.value.string()});
}

void ReadAnchor(KeywordReader& in) {
  in.compiler.AddAnchor(in.node, in.resource, in.value.string(), in.key == "$dynamicAnchor");
}

void ReadRecursiveAnchor(KeywordReader& in) {
  const bool at_root = in.resource.root->members().data() == in.node.source.members().data();
  if (at_root && in.value.is_true()) in.compiler.AddAnchor(in.node, in.resource, "", true);
}

void ReadDefinitions(KeywordReader& in) {
  for (const json::Member& member : in.value.members()) in.Subschema(member);
}

void ReadType(KeywordReader& in) {
  in.node.types = in.TypeSet() | (in.node.source["nullable"].is_true() ? kNull : 0);
}

void ReadEnum(KeywordReader& in) {
  in.node.enumeration = in.value;
  if (in.value.items().size() <= kShortList) return;
  in.node.enum_strings.reserve(in.value.items().size());
  for (const json::Value item : in.value.items()) {
    if (item.is_string()) in.node.enum_strings.insert(item.string());
  }
}

void ReadFormat(KeywordReader& in) {
  in.node.format_name = in.value.string();
  if (in.compiler.options().assert_formats) in.node.format = FindFormat(in.value.string());
}

void ReadPattern(KeywordReader& in) { in.node.pattern = in.PatternOf(in.value.string()); }

void ReadUniqueItems(KeywordReader& in) { in.node.unique_items = in.value.is_true(); }

void ReadItems(KeywordReader& in) {
  if (!in.value.is_array()) {
    in.node.items = in.Subschema();
  } else if (in.resource.draft == k2020 && in.node.source["prefixItems"].exists()) {
    in.Complain(R"("items" must be one schema where there is "prefixItems")");
  } else {
    in.node.prefix_items = in.Subschemas();
  }
}

void ReadAdditionalItems(KeywordReader& in) {
  const Node* rest = in.Subschema();
  if (in.node.source["items"].is_array()) {
    in.node.items = rest;
  } else if (!in.compiler.lenient() && in.node.source["prefixItems"].exists()) {
    in.Complain(R"("additionalItems" has no effect beside "prefixItems"; use "items")");
  }
}

void ReadProperties(KeywordReader& in) {
  in.node.properties.reserve(in.value.members().size());
  for (const json::Member& member : in.value.members()) {
    in.node.properties.push_back({member.key, in.Subschema(member)});
  }
  if (in.node.properties.size() <= kShortList) return;
  in.node.property_index.reserve(in.node.properties.size());
  for (const Property& property : in.node.properties) {
    in.node.property_index.emplace(property.name, in.node.property_index.size());
  }
}

void ReadPatternProperties(KeywordReader& in) {
  for (const json::Member& member : in.value.members()) {
    if (const Pattern* pattern = in.PatternOf(member.key)) {
      in.node.pattern_properties.push_back({pattern, in.Subschema(member)});
    }
  }
}

void ReadRequired(KeywordReader& in) { in.node.required = Names(in.value); }

void ReadDependencies(KeywordReader& in) {
  for (const json::Member& member : in.value.members()) {
    const bool is_names = member.value.is_array() && in.key != "dependentSchemas";
    in.node.dependencies.push_back(
        {member.key, Names(member.value), is_names ? nullptr : in.Subschema(member)});
  }
}

constexpr Keyword kKeywords[] = {
    {"type", kTypeNames, kValidation, ReadType},
    {"enum", kList, kValidation, ReadEnum},
    {"const", kAnything, kValidation, Store<&Node::constant>, k6},

    {"minLength", kCount, kValidation, StoreMin<&Node::length>},
    {"maxLength", kCount, kValidation, StoreMax<&Node::length>},
    {"pattern", kText, kValidation, ReadPattern},
    {"format", kText, kCore, ReadFormat},

    {"minimum", kDecimal, kValidation, Store<&Node::minimum>},
    {"maximum", kDecimal, kValidation, Store<&Node::maximum>},
    {"exclusiveMinimum", kDecimalOrFlag, kValidation, Store<&Node::exclusive_minimum>},
    {"exclusiveMaximum", kDecimalOrFlag, kValidation, Store<&Node::exclusive_maximum>},
    {"multipleOf", kPositive, kValidation, Store<&Node::multiple_of>},

    {"items", kSchemaOrList, kApplicator, ReadItems},
    {"prefixItems", kSchemaList, kApplicator, Store<&Node::prefix_items>, k2020},
    {"additionalItems", kSchema, kApplicator, ReadAdditionalItems},
    {"unevaluatedItems", kSchema, kApplicator, Store<&Node::unevaluated_items>, k2019},
    {"contains", kSchema, kApplicator, Store<&Node::contains>, k6},
    {"minContains", kCount, kValidation, StoreMin<&Node::contains_count>, k2019},
    {"maxContains", kCount, kValidation, StoreMax<&Node::contains_count>, k2019},
    {"minItems", kCount, kValidation, StoreMin<&Node::item_count>},
    {"maxItems", kCount, kValidation, StoreMax<&Node::item_count>},
    {"uniqueItems", kFlag, kValidation, ReadUniqueItems},

    {"properties", kSchemaMap, kApplicator, ReadProperties},
    {"required", kNames, kValidation, ReadRequired},
    {"patternProperties", kSchemaMap, kApplicator, ReadPatternProperties},
    {"additionalProperties", kSchema, kApplicator, Store<&Node::additional_properties>},
    {"unevaluatedProperties", kSchema, kApplicator, Store<&Node::unevaluated_properties>, k2019},
    {"propertyNames", kSchema, kApplicator, Store<&Node::property_names>, k6},
    {"minProperties", kCount, kValidation, StoreMin<&Node::property_count>},
    {"maxProperties", kCount, kValidation, StoreMax<&Node::property_count>},
    {"dependencies", kSchemaOrNamesMap, kApplicator, ReadDependencies},
    {"dependentRequired", kNamesMap, kValidation, ReadDependencies, k2019},
    {"dependentSchemas", kSchemaMap, kApplicator, ReadDependencies, k2019},

    {"allOf", kSchemaList, kApplicator, Store<&Node::all_of>},
    {"anyOf", kSchemaList, kApplicator, Store<&Node::any_of>},
    {"oneOf", kSchemaList, kApplicator, Store<&Node::one_of>},
    {"not", kSchema, kApplicator, Store<&Node::negated>},
    {"if", kSchema, kApplicator, Store<&Node::condition>, k7},
    {"then", kSchema, kApplicator, Store<&Node::then>, k7},
    {"else", kSchema, kApplicator, Store<&Node::otherwise>, k7},

    {"$ref", kText, kCore, ReadReference},
    {"$dynamicRef", kText, kCore, ReadReference, k2020},
    {"$recursiveRef", kText, kCore, ReadReference, k2019},
    {"$anchor", kText, kCore, ReadAnchor, k2019},
    {"$dynamicAnchor", kText, kCore, ReadAnchor, k2020},
    {"$recursiveAnchor", kFlag, kCore, ReadRecursiveAnchor, k2019},
    {"$defs", kSchemaMap, kDefinitions, ReadDefinitions, k2019},
    {"definitions", kSchemaMap, kDefinitions, ReadDefinitions},
    // Compiler::Identify has read these three.
    {"$schema", kText},
    {"$id", kText, kAnnotation, nullptr, k6},
    {"id", kAnything},

    {"title", kText, kAnnotation, Store<&Node::title>},
    {"description", kText, kAnnotation, Store<&Node::description>},
    {"default", kAnything, kAnnotation, Store<&Node::default_value>},
    {"examples"},
    {"deprecated"},
    {"readOnly"},
    {"writeOnly"},
    {"$comment"},
    {"$vocabulary"},
    {"contentEncoding", kText, kAnnotation, nullptr, k7},
    {"contentMediaType", kText, kAnnotation, nullptr, k7},
    {"contentSchema"},

    // From OpenAPI. ReadType reads `nullable`.
    {"nullable", kFlag},
    {"discriminator"},
    {"example"},
    {"externalDocs"},
    {"xml"},
    {"components"},
};

// In draft 4 and OpenAPI 3.0, `exclusiveMinimum` is a flag on `minimum`.
void ResolveExclusiveFlag(json::Value& exclusive, json::Value& inclusive) {
  if (!exclusive.is_bool()) return;
  exclusive = exclusive.is_true() ? std::exchange(inclusive, {}) : json::Value();
}

// Settles what depends on several keywords.
void Summarize(Node& node) {
  ResolveExclusiveFlag(node.exclusive_minimum, node.minimum);
  ResolveExclusiveFlag(node.exclusive_maximum, node.maximum);
  if (!node.condition) node.then = node.otherwise = nullptr;
  for (const std::string_view name : node.required) {
    if (const Property* property = node.FindProperty(name)) {
      node.properties[property - node.properties.data()].required = true;
    }
  }
  if (node.constant.exists() || node.enumeration.exists()) node.constrained = kAnyType;
  if (node.length.bounded() || node.pattern || node.format) node.constrained |= kString;
  if (node.minimum.exists() || node.maximum.exists() || node.exclusive_minimum.exists() ||
      node.exclusive_maximum.exists() || node.multiple_of.exists()) {
    node.constrained |= kNumber;
  }
  if (!node.prefix_items.empty() || node.items || node.contains || node.unevaluated_items ||
      node.item_count.bounded() || node.unique_items) {
    node.constrained |= kArray;
  }
  if (!node.properties.empty() || !node.required.empty() || !node.pattern_properties.empty() ||
      node.additional_properties || node.property_names || node.unevaluated_properties ||
      !node.dependencies.empty() || node.property_count.bounded()) {
    node.constrained |= kObject;
  }
  node.has_applicators = !node.all_of.empty() || !node.any_of.empty() || !node.one_of.empty() ||
                         node.negated || node.condition ||
                         std::ranges::any_of(node.dependencies, &Dependency::node);
}

}  // namespace

std::span<const Keyword> Keywords() { return kKeywords; }

const Keyword* FindKeyword(std::string_view name) {
  static const auto& by_name = *[] {
    auto* map = new absl::flat_hash_map<std::string_view, const Keyword*>;
    for (const Keyword& keyword : kKeywords) map->emplace(keyword.name, &keyword);
    return map;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

void ReadKeywords(Compiler& compiler, Resource& resource, Node& node) {
  const bool only_reference = resource.draft <= k7 && node.source["$ref"].is_string();
  for (const json::Member& member : node.source.members()) {
    KeywordReader{compiler, resource, node, member.key, member.value}.Read(only_reference);
  }
  Summarize(node);
}

}  // namespace tenon::schema
