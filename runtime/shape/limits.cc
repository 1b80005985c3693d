// The providers' limits on a strict schema.

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "runtime/shape/adapt.h"

namespace tenon::shape {
namespace {

using Kind = Form::Kind;

// Bounds the recursion of every later step, and the nesting of the wire schema's text.
constexpr int kMaxFormDepth = 64;

// Anthropic publishes 24 and 16 for a whole request, but one schema is "too complex" well before.
constexpr size_t kAnthropicWorkingLimit = 10;

// Totals for a form and all below it. A shared definition counts at each use.
struct Totals {
  size_t levels = 0;
  size_t optional = 0;
  size_t unions = 0;
};

class Walk {
 public:
  explicit Walk(bool required_only) : required_only_(required_only) {}

  Totals Visit(const Form& form, int depth) {
    if (const auto [known, added] = visits_.try_emplace(&form); !added) {
      recursive |= !known->second.has_value();
      return known->second.value_or(Totals());
    }
    too_deep |= depth > kMaxFormDepth;
    Totals totals = {.unions = form.kind == Kind::kUnion ? 1U : 0U};
    const auto add = [&](const Slot& slot) {
      if (too_deep || slot.form == nullptr) return;
      const Totals below = Visit(*slot.form, depth + 1);
      totals = {std::max(totals.levels, below.levels),
                std::min(totals.optional + below.optional, kMany),
                std::min(totals.unions + below.unions, kMany)};
    };
    for (const Field& field : form.fields) {
      totals.optional += field.required_on_wire() ? 0 : 1;
      if (field.required || form.kind != Kind::kObject || !required_only_) add(field.slot);
    }
    std::ranges::for_each(form.branches, add);
    add(form.key);
    add(form.rest);
    if (form.kind == Kind::kObject || form.kind == Kind::kTuple || form.kind == Kind::kPairs) {
      ++totals.levels;
    }
    visits_[&form] = totals;
    return totals;
  }

  bool recursive = false;
  bool too_deep = false;

 private:
  static constexpr size_t kMany = 1'000'000;

  const bool required_only_;
  absl::flat_hash_map<const Form*, std::optional<Totals>> visits_;
};

void Limit(size_t count, const char* what, size_t limit, Adaptation& adaptation) {
  if (count <= limit || !adaptation.obstacle.empty()) return;
  adaptation.obstacle = absl::StrCat("it has ", count, " ", what, ", and the limit is ", limit);
}

}  // namespace

void CheckStructure(Dialect dialect, Adaptation& adaptation) {
  const Plan& plan = adaptation.plan;
  Walk walk(false);
  const Totals totals = walk.Visit(*plan.root.form, 0);
  if (walk.too_deep) {
    adaptation.obstacle = absl::StrCat("it nests more than ", kMaxFormDepth, " subschemas deep");
  } else if (dialect == Dialect::kOpenAi) {
    Limit(totals.levels + (plan.wrapper.empty() ? 0 : 1), "levels of objects", 10, adaptation);
  } else if (dialect == Dialect::kAnthropic) {
    if (walk.recursive) adaptation.obstacle = "it is recursive";
    Limit(totals.optional, "optional properties", kAnthropicWorkingLimit, adaptation);
    Limit(totals.unions, "unions", kAnthropicWorkingLimit, adaptation);
  } else if (walk.recursive) {
    Walk required(true);
    for (const Form& form : plan.forms) required.Visit(form, 0);
    if (required.recursive || required.too_deep) {
      adaptation.obstacle = "it recurs other than through an optional property";
    }
  }
  adaptation.optional_properties = static_cast<int>(totals.optional);
  adaptation.union_properties = static_cast<int>(totals.unions);
}

void CheckSize(Dialect dialect, const WireSize& size, Adaptation& adaptation) {
  if (dialect != Dialect::kOpenAi) return;
  Limit(size.properties, "properties", 5000, adaptation);
  Limit(size.enum_values, "enum values", 1000, adaptation);
  Limit(size.name_and_value_bytes, "bytes of names and enum values", 120'000, adaptation);
  Limit(size.long_enum_bytes, "bytes in an enum of over 250 values", 15'000, adaptation);
}

}  // namespace tenon::shape
