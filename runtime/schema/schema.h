#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/json/document.h"
#include "runtime/schema/node.h"
#include "runtime/schema/violation.h"

namespace tenon::schema {

inline constexpr size_t kMaxSchemaBytes = size_t{8} << 20;
inline constexpr size_t kMaxSubschemas = 100'000;
// References and applicators in a row that apply to one and the same value.
inline constexpr size_t kMaxInPlaceDepth = 128;
inline constexpr size_t kMaxProblems = 100;

enum class Draft : uint8_t { k4, k6, k7, k2019, k2020 };

// Which keys a schema may have.
enum class Profile : uint8_t {
  // JSON Schema's keywords, OpenAPI's annotations and `x-*`. Any other key is a problem.
  kStandard,
  // The small subset that docs/schemas.md lists.
  kPortable,
  // Unknown keys are ignored, and so are faults in annotations and in unused definitions.
  kLenient,
};

struct Options {
  Profile profile = Profile::kStandard;
  bool assert_formats = true;
  // For a schema whose `$schema` names no draft.
  Draft default_draft = Draft::k2020;
  // Other documents that references may name, as JSON text by URI. Nothing is ever fetched.
  const std::map<std::string, std::string>* documents = nullptr;
};

// A compiled JSON Schema. Immutable, and safe to share between threads. See validate.h.
class Schema {
 public:
  // InvalidArgument gives the first few faults with their pointers; `problems` gets up to
  // kMaxProblems. Keeps no reference to its arguments.
  static absl::StatusOr<std::unique_ptr<const Schema>> Compile(
      std::string_view text, const Options& options = {}, std::vector<Problem>* problems = nullptr);

  ~Schema();

  // root().source is the whole schema.
  const Node& root() const { return nodes_.front(); }

  // Every subschema, unused definitions included.
  const std::deque<Node>& nodes() const { return nodes_; }

 private:
  friend class Compiler;
  Schema();

  std::deque<json::Document> documents_;
  std::deque<Node> nodes_;
  std::deque<DynamicAnchors> dynamic_anchors_;
  std::vector<std::unique_ptr<const Pattern>> patterns_;
};

// InvalidArgument with the first few of `problems`, which must not be empty.
absl::Status ToStatus(const std::vector<Problem>& problems);

}  // namespace tenon::schema
