// The half of Compiler that resolves references.

#include <algorithm>
#include <charconv>

#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"
#include "runtime/json/pointer.h"
#include "runtime/schema/compiler.h"
#include "runtime/schema/metaschema.h"
#include "runtime/schema/uri.h"
#include "runtime/schema/wording.h"

namespace tenon::schema {
namespace {

// The anchor that a reference looks for in the enclosing resources, if its target invites that.
std::optional<std::string_view> DynamicName(const Compiler::Reference& reference,
                                            const Node& target) {
  if (reference.keyword == "$recursiveRef" && target.source["$recursiveAnchor"].is_true())
    return "";
  const std::string_view name = SplitUri(reference.target).fragment.value_or("");
  if (reference.keyword == "$dynamicRef" && !name.empty() &&
      target.source["$dynamicAnchor"].string() == name) {
    return name;
  }
  return std::nullopt;
}

}  // namespace

void Compiler::ResolveReferences() {
  std::vector<const Node*> targets;
  while (targets.size() < references_.size() && !too_large_) {
    targets.push_back(Resolve(Reference(references_[targets.size()])));
  }
  absl::flat_hash_map<std::string_view, int> anchor_counts;
  for (const Resource& resource : resources_) {
    for (const auto& [name, node] : resource.dynamic_anchors) ++anchor_counts[name];
  }
  bool any_dynamic = false;
  for (size_t i = 0; i < targets.size(); ++i) {
    if (!targets[i]) continue;
    Node& node = *references_[i].node;
    node.has_applicators = true;
    if (const auto name = DynamicName(references_[i], *targets[i]);
        name && anchor_counts[*name] > 1) {
      node.dynamic_ref = targets[i];
      node.dynamic_name = *name;
      any_dynamic = true;
    } else if (node.ref) {
      node.all_of.push_back(targets[i]);
    } else {
      node.ref = targets[i];
    }
  }
  if (!any_dynamic) return;
  absl::flat_hash_map<const Resource*, const DynamicAnchors*> kept;
  for (const Resource& resource : resources_) {
    kept[&resource] = &schema_.dynamic_anchors_.emplace_back(resource.dynamic_anchors);
  }
  for (const auto& [source, place] : places_) place.node->dynamic_anchors = kept[place.resource];
}

const Node* Compiler::Resolve(const Reference& reference) {
  const auto fail = [&](absl::string_view why) {
    Complain(*reference.node, absl::StrCat("/", Absl(reference.keyword)),
             absl::StrCat(Quoted(reference.target), why));
    return nullptr;
  };
  const Resource* resource = reference.resource;
  const bool local = reference.target.starts_with('#');
  if (!local) resource = FindResource(ResolveUri(resource->uri, reference.target), resource->draft);
  if (!resource) {
    return fail(" is in another document, and references are never fetched; copy it into `$defs`");
  }
  const std::string fragment = PercentDecode(SplitUri(reference.target).fragment.value_or(""));
  const auto find_in = [&](const Resource& scope) -> const Node* {
    if (const Node* node = FollowPointer(scope, fragment)) return node;
    const auto anchor = scope.anchors.find(fragment);
    return anchor == scope.anchors.end() ? nullptr : anchor->second;
  };
  const Node* target = find_in(*resource);
  // Many authors take an id for a label, and do not know that it changes what `#` means.
  if (!target && local && lenient()) target = find_in(*resource->document);
  return target ? target : fail(" refers to nothing in this schema");
}

const Resource* Compiler::FindResource(const std::string& uri, Draft draft) {
  if (!resources_by_uri_.contains(uri)) {
    const bool given = options_.documents && options_.documents->contains(uri);
    const std::string text = given ? options_.documents->at(uri) : Metaschema(uri);
    absl::Status status;
    const json::Value* root = text.empty() ? nullptr : Parse(text, status);
    if (!root) return nullptr;
    AddDocument(*root, uri, draft);
  }
  return too_large_ ? nullptr : resources_by_uri_.at(uri);
}

const Node* Compiler::FollowPointer(const Resource& resource, std::string_view pointer) {
  const auto steps = json::SplitPointer(pointer);
  if (!steps) return nullptr;
  const json::Value* value = resource.root;
  Place nearest = places_.at(value);
  std::string beyond_nearest;
  for (const std::string& step : *steps) {
    value = FindChild(*value, step);
    if (!value) return nullptr;
    if (const auto found = places_.find(value); found != places_.end()) {
      nearest = found->second;
      beyond_nearest.clear();
    } else {
      json::AppendToPointer(beyond_nearest, step);
    }
  }
  in_unknown_keyword_ = true;
  const Node* node = Add(*value, nearest.node, std::move(beyond_nearest), nearest.resource);
  in_unknown_keyword_ = false;
  return node;
}

const json::Value* Compiler::FindChild(const json::Value& container, std::string_view step) {
  if (container.is_array()) {
    size_t index = 0;
    const auto [end, error] = std::from_chars(step.begin(), step.end(), index);
    const bool found =
        error == std::errc() && end == step.end() && index < container.items().size();
    return found ? &container.items()[index] : nullptr;
  }
  auto& index = member_indexes_[&container];
  if (index.empty()) {
    for (const json::Member& member : container.members()) index.emplace(member.key, &member.value);
  }
  const auto found = index.find(step);
  return found == index.end() ? nullptr : found->second;
}

}  // namespace tenon::schema
