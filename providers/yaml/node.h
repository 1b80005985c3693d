#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/base/status.h"

namespace tenon::yaml {

// A place in a file. Lines and columns count characters, from 1.
struct Mark {
  std::shared_ptr<const std::string> file;
  uint32_t line = 1;
  uint32_t column = 1;

  // "file:line:column".
  std::string ToString() const;

  // InvalidArgument, with this place before the message.
  template <typename... Pieces>
  absl::Status Error(const Pieces&... pieces) const {
    return InvalidArgument(ToString(), ": ", pieces...);
  }
};

struct Entry;

// A YAML value, with its aliases and merge keys resolved. Scalars are typed by YAML 1.2, so `no`
// and `on` are strings.
struct Node {
  enum class Kind : uint8_t { kNull, kBool, kNumber, kString, kList, kMap };

  Kind kind = Kind::kNull;
  // An unquoted scalar of a YAML document, whose kind comes from its spelling. Never set for JSON.
  bool plain = false;
  Mark mark;
  // A scalar of any kind, as it was written. Valid UTF-8.
  std::string text;
  std::vector<Node> items;
  // In the file's order. Keys are distinct.
  std::vector<Entry> entries;

  bool is_null() const { return kind == Kind::kNull; }
  bool is_list() const { return kind == Kind::kList; }
  bool is_map() const { return kind == Kind::kMap; }
  // A string, number or boolean.
  bool is_scalar() const { return !is_null() && !is_list() && !is_map(); }
  bool is_true() const { return kind == Kind::kBool && (text[0] == 't' || text[0] == 'T'); }

  // Null if this is not a map with that key.
  const Node* Find(std::string_view key) const;

  // For messages, such as "a list" or `"abc"`.
  std::string Describe() const;
};

struct Entry {
  std::string key;
  Mark mark;
  Node value;
};

// The kind of an unquoted scalar.
Node::Kind KindOfPlain(std::string_view text);

// Compact JSON, with the order of keys and every digit kept. Refuses numbers that JSON lacks, and
// integers with a leading zero, on whose value YAML readers disagree.
absl::StatusOr<std::string> ToJson(const Node& node);

// Where a JSON Pointer leads, or as near to it as the tree goes. A map's entry is at its key.
Mark Locate(const Node& root, std::string_view pointer);

}  // namespace tenon::yaml
