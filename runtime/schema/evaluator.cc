#include "runtime/schema/evaluator.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"
#include "runtime/json/equal.h"
#include "runtime/json/number.h"
#include "runtime/schema/format.h"
#include "runtime/schema/pattern.h"
#include "runtime/schema/wording.h"

namespace tenon::schema {
namespace {

// Subschemas inside one another, which bounds the stack.
constexpr int kMaxDepth = 2048;
constexpr size_t kBytesPerStep = 16;
// Up to this size, comparing everything is cheaper than hashing.
constexpr size_t kFew = 8;

size_t CodePoints(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return !IsContinuation(c); });
}

}  // namespace

bool Evaluator::CheckKeywords(const Node& node, json::Value value, Types type, Seen* seen) {
  if (!(node.types & type)) {
    return Fail(node.rejects_all() ? "false" : "type", [&] { return MustBeOfType(node.types); });
  }
  if (!Spend(1)) return false;
  if (depth_ == kMaxDepth) return Abandon("nests subschemas deeper than the limit of 2,048");
  ++depth_;
  const bool plain = !node.has_applicators && !node.dynamic_anchors &&
                     (type < kArray || (!node.unevaluated_items && !node.unevaluated_properties));
  const bool go_on =
      plain ? CheckOwn(node, value, type, seen) : CheckApplied(node, value, type, seen);
  --depth_;
  return go_on;
}

bool Evaluator::CheckOwn(const Node& node, json::Value value, Types type, Seen* seen) {
  if (!(node.constrained & type)) return true;
  if (node.constant.exists() || node.enumeration.exists()) {
    const bool indexed = type == kString && !node.enum_strings.empty();
    if (!Spend(indexed ? 1 : node.enumeration.items().size() / kBytesPerStep)) return false;
    if (!node.Lists(value)) {
      const bool constant = node.constant.exists() && !json::Equal(node.constant, value);
      return Fail(constant ? "const" : "enum", [&] {
        return MustBeListed(constant ? std::span(&node.constant, 1) : node.enumeration.items());
      });
    }
  }
  if (type == kObject) return CheckObject(node, value, seen);
  if (type == kString) return CheckString(node, value.string());
  if (type == kArray) return CheckArray(node, value.items(), seen);
  return !(type & kNumber) || CheckNumber(node, value.digits());
}

bool Evaluator::CheckCount(Count count, size_t actual, std::string_view suffix,
                           std::string_view one, std::string_view many) {
  if (actual >= count.min && actual <= count.max) return true;
  return violations_ && Note(absl::StrCat(actual < count.min ? "min" : "max", Absl(suffix)),
                             [&] { return MustCount(count, actual, one, many); });
}

bool Evaluator::Search(const Pattern& pattern, std::string_view text) {
  if (!Spend(1)) return false;
  bool found = pattern.Search(text, budget_);
  if (budget_ < 0 && !refilled_ && Refill()) found = pattern.Search(text, budget_);
  return budget_ >= 0 ? found : Abandon(kTooCostly);
}

bool Evaluator::CheckString(const Node& node, std::string_view text) {
  if (!Spend(text.size() / kBytesPerStep)) return false;
  // A character has one to four bytes.
  const bool surely_fits = text.size() <= node.length.max && text.size() / 4 >= node.length.min;
  return (surely_fits ||
          CheckCount(node.length, CodePoints(text), "Length", "character", "characters")) &&
         (!node.pattern || Search(*node.pattern, text) ||
          Fail("pattern",
               [&] {
                 return "must match the regular expression " + Quoted(node.pattern->source());
               })) &&
         (!node.format || node.format->accepts(text) || Fail("format", [&] {
           return absl::StrCat("must have the format ", Quoted(node.format->name), ", as in ",
                               Quoted(node.format->example));
         }));
}

bool Evaluator::CheckNumber(const Node& node, std::string_view digits) {
  const auto require = [&](json::Value bound, const char* keyword, const char* relation,
                           auto holds) {
    return !bound.exists() ||
           (Spend((digits.size() + bound.digits().size()) / kBytesPerStep) &&
            holds(bound.digits())) ||
           Fail(keyword, [&] { return absl::StrCat("must be ", relation, " ", Shown(bound)); });
  };
  const auto order = [digits](auto relation) {
    return [=](std::string_view bound) { return relation(json::CompareNumbers(digits, bound), 0); };
  };
  return require(node.minimum, "minimum", "at least", order(std::greater_equal())) &&
         require(node.maximum, "maximum", "at most", order(std::less_equal())) &&
         require(node.exclusive_minimum, "exclusiveMinimum", "greater than",
                 order(std::greater())) &&
         require(node.exclusive_maximum, "exclusiveMaximum", "less than", order(std::less())) &&
         require(node.multiple_of, "multipleOf", "a multiple of", [&](std::string_view divisor) {
           return Spend(digits.size() * divisor.size()) && json::IsMultipleOf(digits, divisor);
         });
}

bool Evaluator::CheckItem(const Node& node, json::Value item, size_t index) {
  const size_t before = noted();
  const bool go_on = Check(node, item, nullptr);
  if (noted() > before) PrefixSince(before, std::to_string(index), /*declared=*/true);
  return go_on;
}

bool Evaluator::CheckArray(const Node& node, std::span<const json::Value> items, Seen* seen) {
  Count count = node.item_count;
  size_t covered = node.items ? items.size() : std::min(items.size(), node.prefix_items.size());
  // One violation for a closed tuple that is too long, rather than one for each surplus item.
  if (node.items && node.items->rejects_all()) {
    count.max = std::min<size_t>(count.max, node.prefix_items.size());
    covered = std::min(covered, node.prefix_items.size());
  }
  if (!Spend(items.size()) || !CheckCount(count, items.size(), "Items", "item", "items")) {
    return false;
  }
  for (size_t i = 0; i < covered; ++i) {
    if (!CheckItem(*node.ItemAt(i), items[i], i)) return false;
  }
  if (seen) std::fill_n(seen->begin(), covered, true);
  return (!node.contains || CheckContains(node, items, seen)) &&
         (!node.unique_items || CheckUnique(items));
}

bool Evaluator::CheckContains(const Node& node, std::span<const json::Value> items, Seen* seen) {
  const Count count = node.contains_count;
  size_t found = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!Holds(*node.contains, items[i], nullptr)) continue;
    if (seen) (*seen)[i] = true;
    if (++found >= count.min && count.max == kUnbounded && !seen) return true;
  }
  if (found >= count.min && found <= count.max) return true;
  return Fail(found > count.max ? "maxContains"
              : count.min > 1   ? "minContains"
                                : "contains",
              [&] {
                return absl::StrCat(MustCount(count, found, "item that fits", "items that fit"),
                                    " ", Shown(node.contains->source));
              });
}

bool Evaluator::CheckUnique(std::span<const json::Value> items) {
  const auto repeated = [&](size_t first, size_t second) {
    return Fail("uniqueItems", [&] {
      return absl::StrCat("must not repeat an item, but items ", first, " and ", second,
                          " are equal");
    });
  };
  if (items.size() <= kFew) {
    for (size_t i = 1; i < items.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        if (json::Equal(items[j], items[i])) return repeated(j, i);
      }
    }
    return true;
  }
  const auto hash = [items](size_t i) { return json::Hash(items[i]); };
  const auto equal = [items](size_t i, size_t j) { return json::Equal(items[i], items[j]); };
  absl::flat_hash_set<size_t, decltype(hash), decltype(equal)> earlier(2 * items.size(), hash,
                                                                       equal);
  for (size_t i = 0; i < items.size(); ++i) {
    if (const auto [at, added] = earlier.insert(i); !added) return repeated(*at, i);
  }
  return true;
}

bool Evaluator::CheckProperty(const Node& object, const Node& node, const json::Member& member) {
  if (!violations_) return Check(node, member.value, nullptr);
  const size_t before = noted();
  const bool additional = &node == object.additional_properties;
  const bool go_on = node.rejects_all() && (additional || &node == object.unevaluated_properties)
                         ? Note(additional ? "additionalProperties" : "unevaluatedProperties",
                                [&] { return NotAllowedIn(object); })
                         : Check(node, member.value, nullptr);
  if (noted() > before) PrefixSince(before, member.key, object.FindProperty(member.key));
  return go_on;
}

bool Evaluator::CheckObject(const Node& node, json::Value object, Seen* seen) {
  const std::span<const json::Member> members = object.members();
  if (!Spend(members.size())) return false;
  const bool has_name_rules = !node.pattern_properties.empty() || node.property_names;
  const Property* const end = node.properties.data() + node.properties.size();
  // Properties mostly come in the schema's order.
  const Property* expected = node.properties.data();
  size_t required = 0;
  for (const json::Member& member : members) {
    const Property* property =
        expected != end && expected->name == member.key ? expected : node.FindProperty(member.key);
    bool matched = property != nullptr;
    if (property) {
      expected = property + 1;
      required += property->required;
      if (!CheckProperty(node, *property->node, member)) return false;
    }
    if (has_name_rules && !CheckByName(node, member, matched)) return false;
    if (!matched && node.additional_properties) {
      matched = true;
      if (!CheckProperty(node, *node.additional_properties, member)) return false;
    }
    if (seen && matched) (*seen)[&member - members.data()] = true;
  }
  const bool has_required = required == node.required.size();
  return ((has_required && node.dependencies.empty()) || CheckPresence(node, object, seen)) &&
         CheckCount(node.property_count, members.size(), "Properties", "property", "properties");
}

bool Evaluator::CheckByName(const Node& node, const json::Member& member, bool& matched) {
  for (const auto& [pattern, schema] : node.pattern_properties) {
    if (!Search(*pattern, member.key)) continue;
    matched = true;
    if (!CheckProperty(node, *schema, member)) return false;
  }
  if (!node.property_names) return !limit_;
  const size_t before = noted();
  const bool go_on = Check(*node.property_names, json::Value::String(member.key), nullptr);
  if (noted() == before) return go_on;
  for (Violation& violation : std::span(*violations_).subspan(before)) {
    if (!limit_) violation.keyword = "propertyNames";
    violation.message.insert(0, "has a name that ");
  }
  PrefixSince(before, member.key, node.FindProperty(member.key));
  return go_on;
}

bool Evaluator::CheckPresence(const Node& node, json::Value object, Seen* seen) {
  absl::flat_hash_set<std::string_view> keys;
  if (object.members().size() > kFew && node.required.size() + node.dependencies.size() > kFew) {
    for (const json::Member& member : object.members()) keys.insert(member.key);
  }
  const auto has = [&](std::string_view name) {
    Spend(keys.empty() ? 1 + object.members().size() / kFew : 1);
    return keys.empty() ? object[name].exists() : keys.contains(name);
  };
  for (const std::string_view name : node.required) {
    if (!has(name) && !Fail("required", [&] { return MustHave(name); })) return false;
  }
  for (const Dependency& dependency : node.dependencies) {
    if (!has(dependency.name)) continue;
    for (const std::string_view name : dependency.required) {
      const auto message = [&] {
        return MustHave(name) + " when it has " + Quoted(dependency.name);
      };
      if (!has(name) && !Fail("dependentRequired", message)) return false;
    }
    if (dependency.node && !Check(*dependency.node, object, seen)) return false;
  }
  return true;
}

}  // namespace tenon::schema
