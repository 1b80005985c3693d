#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/json/value.h"
#include "runtime/schema/node.h"
#include "runtime/schema/violation.h"

namespace tenon::schema {

inline constexpr size_t kMaxViolations = 20;
inline constexpr std::string_view kLimitKeyword = "limit";

// These take any node of a Schema, and a value whose objects repeat no key. Their work and depth
// are bounded: a value that would pass a bound does not fit, and its violation has the keyword
// `limit`.

// Allocates nothing for most schemas.
bool Fits(const Node& node, json::Value value);

// Empty exactly when the value fits; at most kMaxViolations. Pointers start at `value`. A caller
// that bounds the work of many calls passes `steps`, which grows by the steps that this one took.
std::vector<Violation> Validate(const Node& node, json::Value value, int64_t* steps = nullptr);

// Adds a violation to a list, unless the list is full or says the same already.
void AddViolation(Violation violation, std::vector<Violation>& violations);

// Puts a property's name or an item's index before a violation's pointers.
void Prefix(std::string_view step, bool declared, Violation& violation);

// The branches of a union that `value` may have been meant for: those that admit its type and
// whose tags (properties with a `const` or an `enum`) it does not contradict. It looks at the
// value's top level only, and never leaves out a branch that the value fits.
std::vector<const Node*> PlausibleBranches(std::span<const Node* const> branches,
                                           json::Value value);

}  // namespace tenon::schema
