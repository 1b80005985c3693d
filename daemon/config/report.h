#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "providers/yaml/node.h"

namespace tenon::config {

// Field names, map keys and list indexes from the root of a v1::Config.
using Path = std::vector<std::string>;

// Where one value of the config was written.
struct Place {
  Path path;
  // As the file spells it, such as `agents.support.tools[0]`.
  std::string label;
  yaml::Mark mark;

  // The value under a key, which the path calls `name`.
  Place Under(const yaml::Entry& entry, std::string_view name) const;
  Place Item(size_t index, const yaml::Node& item) const;
};

// Collects what is wrong with a file.
class Report {
 public:
  // Remembers a place, so that AddAt can find it.
  void Visit(const Place& place) { places_.emplace(place.path, place); }

  void Add(const Place& place, std::string_view message);
  void Add(const Place& place, const absl::Status& error);
  // For an error whose message starts with its own position, which may be in another file.
  void AddPositioned(const Place& place, const absl::Status& error);

  // For a fault that was found in the loaded config. It is left out if it may only follow from a
  // value that could not be read.
  void AddAt(const Path& path, std::string_view message);

  bool ok() const { return faults_.empty(); }
  size_t size() const { return faults_.size(); }

  // "file:line:column: key: message" for each fault, in the order of the file.
  std::vector<std::string> Lines() const;

 private:
  struct Fault {
    // Orders it: a place in the config file itself.
    yaml::Mark mark;
    std::string text;
  };

  bool FollowsFromUnread(const Path& path, const Path& nearest) const;

  std::map<Path, Place> places_;
  std::vector<Path> unread_;
  std::vector<Fault> faults_;
};

}  // namespace tenon::config
