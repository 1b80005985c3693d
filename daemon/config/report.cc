#include "daemon/config/report.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"

namespace tenon::config {
namespace {

std::string Join(const std::string& label, std::string_view key) {
  return absl::StrCat(label, label.empty() ? "" : ".", Absl(key));
}

std::string Format(const Place& place, std::string_view message) {
  return absl::StrCat(place.mark.ToString(), ": ", place.label, place.label.empty() ? "" : ": ",
                      Absl(message));
}

bool StartsWith(const Path& path, std::span<const std::string> prefix) {
  return path.size() >= prefix.size() && std::equal(prefix.begin(), prefix.end(), path.begin());
}

}  // namespace

Place Place::Under(const yaml::Entry& entry, std::string_view name) const {
  Place place{path, Join(label, entry.key), entry.mark};
  place.path.emplace_back(name);
  return place;
}

Place Place::Item(size_t index, const yaml::Node& item) const {
  Place place{path, absl::StrCat(label, "[", index, "]"), item.mark};
  place.path.push_back(absl::StrCat(index));
  return place;
}

void Report::Add(const Place& place, std::string_view message) {
  AddPositioned(place, absl::InvalidArgumentError(Format(place, message)));
}

void Report::Add(const Place& place, const absl::Status& error) {
  Add(place, Std(error.message()));
}

void Report::AddPositioned(const Place& place, const absl::Status& error) {
  const auto visited = places_.find(place.path);
  faults_.push_back(
      {visited == places_.end() ? place.mark : visited->second.mark, std::string(error.message())});
  unread_.push_back(place.path);
}

bool Report::FollowsFromUnread(const Path& path, const Path& nearest) const {
  return std::ranges::any_of(unread_, [&](const Path& unread) {
    if (StartsWith(path, unread) || StartsWith(unread, path)) return true;
    // A key that is missing may be one that was misspelt beside it.
    return nearest != path && unread.size() == nearest.size() + 1 && StartsWith(unread, nearest) &&
           !places_.contains(unread);
  });
}

void Report::AddAt(const Path& path, std::string_view message) {
  Path nearest = path;
  while (!nearest.empty() && !places_.contains(nearest)) nearest.pop_back();
  if (FollowsFromUnread(path, nearest)) return;
  Place place = places_[nearest];
  for (const std::string& step : std::span(path).subspan(nearest.size())) {
    place.label = Join(place.label, step);
  }
  faults_.push_back({place.mark, Format(place, message)});
}

std::vector<std::string> Report::Lines() const {
  std::vector<Fault> faults = faults_;
  std::ranges::stable_sort(faults, {}, [](const Fault& fault) {
    return std::tuple(fault.mark.line, fault.mark.column);
  });
  std::vector<std::string> lines;
  lines.reserve(faults.size());
  for (Fault& fault : faults) lines.push_back(std::move(fault.text));
  return lines;
}

}  // namespace tenon::config
