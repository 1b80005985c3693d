#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "runtime/schema/schema.h"

namespace tenon::schema {

// A document, or a subschema with an `$id`: the scope of anchors and of `#` references.
struct Resource {
  std::string uri;
  const json::Value* root = nullptr;
  // The resource at the top of the same document.
  const Resource* document = nullptr;
  Draft draft = Draft::k2020;
  // False when its metaschema leaves out the validation vocabulary.
  bool validates = true;
  absl::flat_hash_map<std::string_view, const Node*> anchors;
  DynamicAnchors dynamic_anchors;
};

// Builds one Schema. Private to this folder.
//
// One walk makes a Node of each subschema (compiler.cc, with the table in keywords.cc). References
// are resolved afterwards (references.cc), which may add nodes. A subschema's identity is the
// address of its Value.
class Compiler {
 public:
  // A reference keyword, waiting to be resolved.
  struct Reference {
    Node* node;
    Resource* resource;
    std::string_view keyword;
    std::string_view target;
  };

  Compiler(const Options& options, Schema& schema) : options_(options), schema_(schema) {}

  // The schema is usable if there is no problem.
  std::vector<Problem> Run(std::string_view text);

  // For the readers of keywords.
  const Options& options() const { return options_; }
  bool lenient() const { return options_.profile == Profile::kLenient; }
  bool has_enough_problems() const { return faults_.size() >= kMaxProblems; }
  const Node* Add(const json::Value& source, const Node* parent, std::string steps,
                  Resource* resource);
  absl::StatusOr<const Pattern*> PatternFor(std::string_view source);
  void Defer(const Reference& reference) { references_.push_back(reference); }
  void AddAnchor(const Node& node, Resource& resource, std::string_view name, bool dynamic);
  // `steps` lead from the node to the fault.
  void Complain(const Node& node, std::string steps, std::string message);

 private:
  struct Place {
    Node* node;
    Resource* resource;
  };
  struct Fault {
    const Node* node;
    std::string steps;
    std::string message;
  };

  // compiler.cc
  const json::Value* Parse(std::string_view text, absl::Status& status);
  void AddDocument(const json::Value& root, const std::string& uri, Draft draft);
  Resource* Identify(const Node& node, const json::Value& source, Resource* enclosing);
  void ReadDialect(const Node& node, Resource& resource);
  void CutLoops();
  std::vector<Problem> Problems() const;

  // references.cc
  void ResolveReferences();
  const Node* Resolve(const Reference& reference);
  const Resource* FindResource(const std::string& uri, Draft draft);
  const Node* FollowPointer(const Resource& resource, std::string_view pointer);
  const json::Value* FindChild(const json::Value& container, std::string_view step);

  const Options& options_;
  Schema& schema_;
  std::deque<json::Value> roots_;
  std::deque<Resource> resources_;
  absl::flat_hash_map<std::string, const Resource*> resources_by_uri_;
  absl::flat_hash_map<const json::Value*, Place> places_;
  absl::flat_hash_map<const json::Value*, absl::flat_hash_map<std::string_view, const json::Value*>>
      member_indexes_;
  absl::flat_hash_map<std::string_view, const Pattern*> patterns_;
  std::vector<Reference> references_;
  std::vector<Fault> faults_;
  // While this is set, `$id` and anchors name nothing: they stand outside any schema keyword.
  bool in_unknown_keyword_ = false;
  bool too_large_ = false;
};

}  // namespace tenon::schema
