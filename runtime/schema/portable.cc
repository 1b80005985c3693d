#include "runtime/schema/portable.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"
#include "runtime/json/pointer.h"
#include "runtime/schema/format.h"
#include "runtime/schema/keywords.h"
#include "runtime/schema/wording.h"

namespace tenon::schema {
namespace {

// The keys of a schema of that type, or of a union if there is no type.
std::vector<std::string_view> KeysFor(Types type) {
  std::vector<std::string_view> keys = {type ? "type" : "anyOf"};
  if (type & ~(kArray | kObject)) keys.emplace_back("enum");
  if (type & kString) keys.insert(keys.end(), {"pattern", "format", "contentMediaType"});
  if (type & kNumber) keys.insert(keys.end(), {"minimum", "maximum"});
  if (type & kArray) keys.emplace_back("items");
  if (type & kObject) keys.insert(keys.end(), {"properties", "required", "additionalProperties"});
  keys.insert(keys.end(), {"description", "default"});
  return keys;
}

class PortableCheck {
 public:
  std::vector<Problem> Run(json::Value schema) && {
    Visit(schema);
    return std::move(problems_);
  }

 private:
  // Runs `check` with `step` added to the pointer.
  void At(const auto& step, const auto& check) {
    if (problems_.size() >= kMaxProblems) return;
    const size_t size = pointer_.size();
    json::AppendToPointer(pointer_, step);
    check();
    pointer_.resize(size);
  }

  template <typename... Pieces>
  void Complain(const Pieces&... pieces) {
    problems_.push_back(
        {std::string(Head(pointer_, kLongestSchemaPointer)), absl::StrCat(pieces...)});
  }

  void Visit(json::Value schema) {
    if (!schema.is_object()) return Complain("a portable schema must be an object");
    const bool is_union = schema["anyOf"].exists();
    const json::Value name = schema["type"];
    const Types type = is_union ? 0 : TypesNamed(name.string());
    if (!is_union && !type) return RejectUntyped(schema);
    const std::vector<std::string_view> keys = KeysFor(type);
    for (const json::Member& member : schema.members()) {
      At(member.key, [&] {
        if (std::ranges::count(keys, member.key)) return VisitKeyword(member, type);
        RejectKey(member.key, keys, absl::StrCat("; here it has ", QuotedList(keys, "and")));
      });
    }
    const std::string_view needed = type == kArray ? "items" : "properties";
    if ((type & (kArray | kObject)) && !schema[needed].exists()) {
      Complain("a portable ", Absl(name.string()), " needs ", Quoted(needed));
    }
  }

  void RejectUntyped(json::Value schema) {
    if (const json::Value name = schema["type"]; name.exists()) {
      return At("type", [&] {
        Complain(name.is_string() ? UnknownType(name.string())
                                  : R"(a portable "type" is one name; use "anyOf" for several)");
      });
    }
    std::vector<std::string_view> keys = KeysFor(kAnyType);
    keys.emplace_back("anyOf");
    for (const json::Member& member : schema.members()) {
      if (std::ranges::count(keys, member.key)) continue;
      At(member.key, [&] { RejectKey(member.key, keys, ""); });
    }
    Complain(R"(a portable schema needs "type" or "anyOf")");
  }

  void RejectKey(std::string_view key, std::span<const std::string_view> keys,
                 const std::string& advice) {
    if (FindKeyword(key)) return Complain(Quoted(key), " is not in the portable subset", advice);
    Complain("unknown key ", Quoted(key), DidYouMean(key, keys));
  }

  void VisitKeyword(const json::Member& member, Types type) {
    const json::Value value = member.value;
    if (member.key == "items" || (member.key == "additionalProperties" && !value.is_bool())) {
      Visit(value);
    } else if (member.key == "properties") {
      for (const json::Member& entry : value.members()) At(entry.key, [&] { Visit(entry.value); });
    } else if (member.key == "anyOf") {
      for (size_t i = 0; i < value.items().size(); ++i) At(i, [&] { Visit(value[i]); });
    } else if (member.key == "enum") {
      const Types allowed = type & kNumber ? kNumber : type;
      for (size_t i = 0; i < value.items().size(); ++i) {
        if (!(TypeOf(value[i]) & allowed)) At(i, [&] { Complain(MustBeOfType(allowed)); });
      }
    } else if (member.key == "format") {
      std::vector<std::string_view> names;
      for (const Format& format : Formats()) {
        if (format.portable) names.push_back(format.name);
      }
      if (std::ranges::count(names, value.string())) return;
      Complain("a portable format is ", QuotedList(names, "or"), DidYouMean(value.string(), names));
    }
  }

  std::string pointer_;
  std::vector<Problem> problems_;
};

}  // namespace

std::vector<Problem> CheckPortable(json::Value schema) { return PortableCheck().Run(schema); }

}  // namespace tenon::schema
