// Finds unions with two branches that share a wire value and restore it differently, such as
// `{a?: string}` and `{a: string | null}` for `{"a": null}`.

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "runtime/json/equal.h"
#include "runtime/shape/adapt.h"

namespace tenon::shape {
namespace {

using Kind = Form::Kind;

// Whether `other` has a value of its own that is the field's mark of absence.
bool TakesMarkerOf(const Field& field, const Field& other) {
  return field.absent.exists() && (other.slot.form->wire_types & schema::TypeOf(field.absent)) != 0;
}

// Both tests may say yes when they are unsure.
class Comparer {
 public:
  bool Differ(const Form& a, const Form& b, int depth) {
    if (&a == &b || (a.as_is && b.as_is) || !Overlap(a, b, 0)) return false;
    if (!compared_.insert({&a, &b}).second) return false;
    if (exhausted() || depth > kMaxDepth) return true;
    if (a.kind == Kind::kUnion) {
      return std::ranges::any_of(
          a.branches, [&](const Slot& branch) { return Differ(b, *branch.form, depth + 1); });
    }
    if (b.kind == Kind::kUnion) return Differ(b, a, depth);
    if (a.kind != b.kind) return true;
    if (a.rest.form != nullptr && b.rest.form != nullptr &&
        Differ(*a.rest.form, *b.rest.form, depth + 1)) {
      return true;
    }
    return std::ranges::any_of(a.fields, [&](const Field& field) {
      const Field* other = b.FindField(field.name);
      return other != nullptr && (field.spread != other->spread || TakesMarkerOf(field, *other) ||
                                  TakesMarkerOf(*other, field) ||
                                  Differ(*field.slot.form, *other->slot.form, depth + 1));
    });
  }

  bool exhausted() const { return steps_ > kMaxSteps; }

 private:
  static constexpr int kMaxDepth = 100;
  static constexpr int kOverlapDepth = 6;
  static constexpr size_t kMaxSteps = 5'000'000;

  // Whether some wire value has both forms.
  bool Overlap(const Form& a, const Form& b, int depth) {
    if ((a.wire_types & b.wire_types) == 0) return false;
    steps_ += 1 + a.values.size() * b.values.size();
    if (&a == &b || depth > kOverlapDepth || exhausted()) return true;
    if (a.kind == Kind::kUnion) {
      return std::ranges::any_of(
          a.branches, [&](const Slot& branch) { return Overlap(b, *branch.form, depth + 1); });
    }
    if (b.kind == Kind::kUnion) return Overlap(b, a, depth);
    if (!a.values.empty() && !b.values.empty()) {
      return std::ranges::find_first_of(a.values, b.values, json::Equal) != a.values.end();
    }
    return HasRoom(a, b, depth) && HasRoom(b, a, depth);
  }

  // Whether `b` has room for every field that `a` must have.
  bool HasRoom(const Form& a, const Form& b, int depth) {
    return std::ranges::all_of(a.fields, [&](const Field& field) {
      if (!field.required_on_wire()) return true;
      const Field* other = b.FindField(field.name);
      return other != nullptr && (other->MeansAbsent(field.absent) ||
                                  TakesMarkerOf(field, *other) || TakesMarkerOf(*other, field) ||
                                  Overlap(*field.slot.form, *other->slot.form, depth + 1));
    });
  }

  absl::flat_hash_set<std::pair<const Form*, const Form*>> compared_;
  size_t steps_ = 0;
};

}  // namespace

void CheckReversible(Adaptation& adaptation) {
  Comparer comparer;
  for (const Form& form : adaptation.plan.forms) {
    if (form.as_is) continue;
    for (size_t i = 0; i < form.branches.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        if (!comparer.Differ(*form.branches[i].form, *form.branches[j].form, 0)) continue;
        adaptation.obstacle = "two branches of a union could not be told apart in an answer";
        return;
      }
    }
  }
}

}  // namespace tenon::shape
