#include "runtime/json/equal.h"

#include <algorithm>
#include <vector>

#include "absl/hash/hash.h"
#include "runtime/json/number.h"

namespace tenon::json {
namespace {

bool EqualMember(const Member& a, const Member& b) {
  return a.key == b.key && Equal(a.value, b.value);
}

bool EqualMembers(std::span<const Member> a, std::span<const Member> b) {
  if (a.size() != b.size()) return false;
  if (std::ranges::equal(a, b, {}, &Member::key, &Member::key)) {
    return std::ranges::equal(a, b, EqualMember);
  }
  const auto sorted = [](std::span<const Member> members) {
    std::vector<Member> copy(members.begin(), members.end());
    std::ranges::sort(copy, {}, &Member::key);
    return copy;
  };
  return std::ranges::equal(sorted(a), sorted(b), EqualMember);
}

}  // namespace

bool Equal(Value a, Value b) {
  if (a.kind() != b.kind()) return false;
  switch (a.kind()) {
    case Value::Kind::kString:
      return a.string() == b.string();
    case Value::Kind::kNumber:
      return CompareNumbers(a.digits(), b.digits()) == 0;
    case Value::Kind::kArray:
      return std::ranges::equal(a.items(), b.items(), Equal);
    case Value::Kind::kObject:
      return EqualMembers(a.members(), b.members());
    default:
      return a.is_true() == b.is_true();
  }
}

size_t Hash(Value value) {
  if (value.is_number()) return HashNumber(value.digits());
  size_t hash = absl::HashOf(value.kind(), value.is_true(), value.string());
  for (const Value item : value.items()) hash = absl::HashOf(hash, Hash(item));
  for (const Member& member : value.members()) hash += absl::HashOf(member.key, Hash(member.value));
  return hash;
}

}  // namespace tenon::json
