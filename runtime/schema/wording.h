#pragma once

#include <span>
#include <string>
#include <string_view>

#include "runtime/json/value.h"
#include "runtime/schema/node.h"

// The phrases of problems and violations. Each is of bounded length, and made of the schema's
// words only.
namespace tenon::schema {

// A pointer into a schema is cut here, or one long name would be copied for all that is below it.
inline constexpr size_t kLongestSchemaPointer = 1024;

// As JSON, cut short if it is long.
std::string Shown(json::Value value);
inline std::string Quoted(std::string_view text) { return Shown(json::Value::String(text)); }

// `"a", "b" or "c"`, with a count in place of the end of a long list.
std::string ShownList(std::span<const json::Value> values, std::string_view conjunction);
std::string QuotedList(std::span<const std::string_view> names, std::string_view conjunction);

std::string UnknownType(std::string_view name);

// "must be a string or null".
std::string MustBeOfType(Types types);

// `must be "a" or "b"`.
std::string MustBeListed(std::span<const json::Value> values);

// `must have the property "a"`.
std::string MustHave(std::string_view name);

// "must have at most 3 items", for the bound that `actual` breaks.
std::string MustCount(Count count, size_t actual, std::string_view one, std::string_view many);

// For a property that `object` does not allow.
std::string NotAllowedIn(const Node& object);

}  // namespace tenon::schema
