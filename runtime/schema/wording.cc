#include "runtime/schema/wording.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"
#include "runtime/json/writer.h"
#include "runtime/schema/pattern.h"

namespace tenon::schema {
namespace {

constexpr size_t kLongestValue = 240;
constexpr size_t kLongestList = 400;

std::string Join(size_t size, std::string_view conjunction, const auto& word_at) {
  std::string text;
  for (size_t i = 0; i < size; ++i) {
    const bool cut = text.size() > kLongestList;
    if (i > 0) text += cut || i + 1 == size ? absl::StrCat(" ", Absl(conjunction), " ") : ", ";
    if (cut) return absl::StrCat(text, size - i, " more");
    text += word_at(i);
  }
  return text;
}

}  // namespace

std::string Shown(json::Value value) {
  std::string text = json::ToText(value);
  if (text.size() <= kLongestValue) return text;
  return absl::StrCat(Absl(Head(text, kLongestValue)), "…");
}

std::string ShownList(std::span<const json::Value> values, std::string_view conjunction) {
  return Join(values.size(), conjunction, [&](size_t i) { return Shown(values[i]); });
}

std::string QuotedList(std::span<const std::string_view> names, std::string_view conjunction) {
  return Join(names.size(), conjunction, [&](size_t i) { return Quoted(names[i]); });
}

std::string UnknownType(std::string_view name) {
  std::vector<std::string_view> names = TypeNames(kAnyType);
  names.emplace_back("integer");
  const std::string guess = DidYouMean(name, names);
  return absl::StrCat("unknown type ", Quoted(name),
                      guess.empty() ? "; use " + QuotedList(names, "or") : guess);
}

std::string MustBeOfType(Types types) {
  if (!types) return "is not allowed";
  const std::vector<std::string_view> names = TypeNames(types);
  return "must be " + Join(names.size(), "or", [&](size_t i) {
           const bool vowel = names[i].find_first_of("aio") == 0;
           return absl::StrCat(names[i] == "null" ? "" : vowel ? "an " : "a ", Absl(names[i]));
         });
}

std::string MustBeListed(std::span<const json::Value> values) {
  return values.empty() ? MustBeOfType(0) : "must be " + ShownList(values, "or");
}

std::string MustHave(std::string_view name) { return "must have the property " + Quoted(name); }

std::string MustCount(Count count, size_t actual, std::string_view one, std::string_view many) {
  const uint32_t bound = actual < count.min ? count.min : count.max;
  const char* how = count.min == count.max ? "exactly" : actual < bound ? "at least" : "at most";
  return absl::StrCat("must have ", how, " ", bound, " ", Absl(bound == 1 ? one : many));
}

std::string NotAllowedIn(const Node& object) {
  const size_t declared = object.properties.size();
  const size_t size = declared + object.pattern_properties.size();
  if (size == 0 || !object.additional_properties) return "is not an allowed property";
  return "is not an allowed property; the object may have " + Join(size, "and", [&](size_t i) {
           if (i < declared) return Quoted(object.properties[i].name);
           return "names that match " +
                  Quoted(object.pattern_properties[i - declared].pattern->source());
         });
}

}  // namespace tenon::schema
