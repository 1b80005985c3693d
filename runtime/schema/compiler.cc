#include "runtime/schema/compiler.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/schema/keywords.h"
#include "runtime/schema/metaschema.h"
#include "runtime/schema/pattern.h"
#include "runtime/schema/portable.h"
#include "runtime/schema/uri.h"
#include "runtime/schema/wording.h"

namespace tenon::schema {
namespace {

constexpr size_t kMaxUriBytes = 2048;

}  // namespace

std::vector<Problem> Compiler::Run(std::string_view text) {
  if (text.size() > kMaxSchemaBytes) return {{"", "the schema is larger than the limit of 8 MiB"}};
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  absl::Status status;
  const json::Value* root = Parse(text, status);
  if (!root) return {{"", std::string(status.message())}};
  if (options_.profile == Profile::kPortable) {
    if (std::vector<Problem> problems = CheckPortable(*root); !problems.empty()) return problems;
  }
  AddDocument(*root, "", options_.default_draft);
  ResolveReferences();
  if (too_large_) return {{"", "the schema has more than the limit of 100,000 subschemas"}};
  CutLoops();
  return Problems();
}

const json::Value* Compiler::Parse(std::string_view text, absl::Status& status) {
  json::Document& document = schema_.documents_.emplace_back();
  status = document.Parse(text);
  return status.ok() ? &roots_.emplace_back(document.root()) : nullptr;
}

void Compiler::AddDocument(const json::Value& root, const std::string& uri, Draft draft) {
  Resource& resource = resources_.emplace_back(Resource{.uri = uri, .root = &root, .draft = draft});
  resource.document = &resource;
  resources_by_uri_.emplace(uri, &resource);
  Add(root, nullptr, uri.empty() ? "" : uri + "#", &resource);
}

const Node* Compiler::Add(const json::Value& source, const Node* parent, std::string steps,
                          Resource* resource) {
  if (const auto found = places_.find(&source); found != places_.end()) return found->second.node;
  too_large_ |= schema_.nodes_.size() == kMaxSubschemas;
  if (too_large_) return &schema_.root();
  Node& node = schema_.nodes_.emplace_back();
  node.source = source;
  node.parent = parent;
  node.steps_from_parent = std::move(steps);
  if (source.is_object() && !in_unknown_keyword_) resource = Identify(node, source, resource);
  places_.emplace(&source, Place{&node, resource});
  if (source.is_object()) {
    ReadKeywords(*this, *resource, node);
  } else if (source.is_false()) {
    node.types = 0;
  } else if (!source.is_true()) {
    Complain(node, "", "a schema must be an object or a boolean");
  }
  return &node;
}

Resource* Compiler::Identify(const Node& node, const json::Value& source, Resource* enclosing) {
  const bool is_document = enclosing->root == &source;
  if (is_document) ReadDialect(node, *enclosing);
  const std::string_view id = source[enclosing->draft == Draft::k4 ? "id" : "$id"].string();
  if (id.empty()) return enclosing;
  if (!is_document && enclosing->draft <= Draft::k7 && source["$ref"].exists()) return enclosing;

  Resource* resource = enclosing;
  if (std::string uri = ResolveUri(enclosing->uri, id); uri.size() > kMaxUriBytes) {
    Complain(node, "", "its URI is longer than the limit of 2,048 bytes");
  } else if (uri != enclosing->uri) {
    if (!is_document) {
      resource = &resources_.emplace_back(Resource{.root = &source,
                                                   .document = enclosing->document,
                                                   .draft = enclosing->draft,
                                                   .validates = enclosing->validates});
      ReadDialect(node, *resource);
    }
    resource->uri = std::move(uri);
    // Generators for the older drafts repeat ids freely, and never refer to them.
    if (!resources_by_uri_.emplace(resource->uri, resource).second && !lenient() &&
        resource->draft > Draft::k7) {
      Complain(node, "/$id", "another subschema has the same `$id`");
    }
  }
  if (const auto name = SplitUri(id).fragment) resource->anchors.emplace(*name, &node);
  return resource;
}

void Compiler::ReadDialect(const Node& node, Resource& resource) {
  const std::string_view uri = node.source["$schema"].string();
  if (uri.empty()) return;
  if (const std::optional<Draft> draft = DraftNamed(uri)) {
    resource.draft = *draft;
  } else if (options_.documents && options_.documents->contains(std::string(uri))) {
    json::Document metaschema;
    metaschema.Parse(options_.documents->at(std::string(uri))).IgnoreError();
    resource.draft = DraftNamed(metaschema.root()["$schema"].string()).value_or(resource.draft);
    const auto vocabularies = metaschema.root()["$vocabulary"].members();
    resource.validates = vocabularies.empty() || std::ranges::any_of(vocabularies, [](auto& entry) {
                           return entry.key.ends_with("/vocab/validation");
                         });
  } else if (!lenient()) {
    Complain(node, "/$schema",
             absl::StrCat("unknown dialect ", Quoted(uri),
                          "; use draft 2020-12, 2019-09, 7, 6 or 4, or leave `$schema` out"));
  }
}

void Compiler::AddAnchor(const Node& node, Resource& resource, std::string_view name,
                         bool dynamic) {
  if (in_unknown_keyword_) return;
  if (dynamic) resource.dynamic_anchors.emplace(name, &node);
  if (!name.empty() && resource.anchors.emplace(name, &node).first->second != &node && !lenient()) {
    Complain(node, "", absl::StrCat("another subschema has the anchor ", Quoted(name)));
  }
}

absl::StatusOr<const Pattern*> Compiler::PatternFor(std::string_view source) {
  const Pattern*& known = patterns_[source];
  if (!known) {
    TENON_ASSIGN_OR_RETURN(auto pattern, Pattern::Compile(source));
    known = schema_.patterns_.emplace_back(std::move(pattern)).get();
  }
  return known;
}

void Compiler::Complain(const Node& node, std::string steps, std::string message) {
  // The lenient profile needs one fault for each node, since it drops those of unused nodes.
  const bool enough = has_enough_problems() && (!lenient() || faults_.back().node == &node);
  if (!enough) faults_.push_back({&node, std::move(steps), std::move(message)});
}

// Finds the nodes that apply to a value without end, or at too great a depth, by peeling off those
// that apply nothing further. The rest lose their applicators, so that no walker can loop.
void Compiler::CutLoops() {
  struct Links {
    std::vector<const Node*> users;
    size_t waiting_for = 0;
    size_t depth = 0;
  };
  absl::flat_hash_map<const Node*, Links> links;
  for (const Node& node : schema_.nodes_) {
    for (const Node* applied : node.InPlaceSchemas()) {
      links[applied].users.push_back(&node);
      ++links[&node].waiting_for;
    }
  }
  std::vector<const Links*> ready;
  for (const auto& [node, link] : links) {
    if (link.waiting_for == 0) ready.push_back(&link);
  }
  while (!ready.empty()) {
    const Links& done = *ready.back();
    ready.pop_back();
    for (const Node* node : done.users) {
      Links& user = links.at(node);
      user.depth = std::max(user.depth, done.depth + 1);
      if (--user.waiting_for == 0) ready.push_back(&user);
    }
  }
  for (Node& node : schema_.nodes_) {
    const auto found = node.has_applicators ? links.find(&node) : links.end();
    if (found == links.end()) continue;
    if (found->second.waiting_for > 0) {
      Complain(node, "", "its references loop without passing through a property or an item");
    } else if (found->second.depth > kMaxInPlaceDepth) {
      Complain(node, "", "its references and applicators nest deeper than the limit of 128");
    } else {
      continue;
    }
    node = Node{.source = node.source,
                .parent = node.parent,
                .steps_from_parent = std::move(node.steps_from_parent)};
  }
}

std::vector<Problem> Compiler::Problems() const {
  absl::flat_hash_set<const Node*> used;
  if (lenient() && !faults_.empty()) {
    std::vector<const Node*> pending = {&schema_.root()};
    for (const DynamicAnchors& anchors : schema_.dynamic_anchors_) {
      for (const auto& [name, node] : anchors) pending.push_back(node);
    }
    while (!pending.empty()) {
      const Node* node = pending.back();
      pending.pop_back();
      if (!used.insert(node).second) continue;
      std::ranges::copy(node->InPlaceSchemas(), std::back_inserter(pending));
      std::ranges::copy(node->InnerSchemas(), std::back_inserter(pending));
    }
  }
  std::vector<Problem> problems;
  for (const Fault& fault : faults_) {
    if (problems.size() < kMaxProblems && (!lenient() || used.contains(fault.node))) {
      problems.push_back({fault.node->Pointer() + fault.steps, fault.message});
    }
  }
  return problems;
}

}  // namespace tenon::schema
