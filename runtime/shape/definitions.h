#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "runtime/json/writer.h"
#include "runtime/schema/node.h"

namespace tenon::shape {

// The `$defs` of a schema being written, with one entry for each T that it refers to.
template <typename T>
class Definitions {
 public:
  // The value for `$ref`. A new entry is named after where `origin`, if any, stands in the
  // caller's schema.
  std::string RefTo(const T& target, const schema::Node* origin) {
    const auto [entry, added] = positions_.try_emplace(&target, entries_.size());
    if (added) entries_.emplace_back(NewName(origin), &target);
    return "#/$defs/" + entries_[entry->second].first;
  }

  // Writes the keyword, if it is needed. `write` may refer to further entries.
  template <typename Write>
  void WriteAll(json::Writer& out, Write write) {
    if (entries_.empty()) return;
    out.Key("$defs").BeginObject();
    for (size_t i = 0; i < entries_.size(); ++i) {
      out.Key(entries_[i].first);
      write(*entries_[i].second);
    }
    out.EndObject();
  }

  size_t name_bytes() const { return name_bytes_; }

 private:
  // Only characters that need no escape in a pointer or a URI.
  std::string NewName(const schema::Node* origin) {
    const std::string_view steps =
        origin != nullptr ? origin->steps_from_parent : std::string_view();
    std::string name(steps.substr(steps.rfind('/') + 1, 64));
    for (char& c : name) {
      if (!absl::ascii_isalnum(c) && c != '.') c = '_';
    }
    if (name.empty()) name = "value";
    if (const int uses = ++uses_[name]; uses > 1) absl::StrAppend(&name, "-", uses);
    name_bytes_ += name.size();
    return name;
  }

  std::vector<std::pair<std::string, const T*>> entries_;
  absl::flat_hash_map<const T*, size_t> positions_;
  absl::flat_hash_map<std::string, int> uses_;
  size_t name_bytes_ = 0;
};

}  // namespace tenon::shape
