#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/json/value.h"
#include "runtime/protobuf/message_type.h"
#include "runtime/schema/violation.h"
#include "runtime/shape/dialect.h"
#include "tenon/v1/schema.pb.h"

namespace tenon {

class Shape;

namespace schema {
class Schema;
}  // namespace schema

namespace shape {
struct Adaptation;
struct Plan;
}  // namespace shape

// What came of reading a value against a schema.
struct Reading {
  // The value in the caller's form, as compact JSON. Empty unless ok().
  std::string json;
  // For a protobuf type, the same value as a serialized message.
  std::string protobuf;
  // Bounded in number. Pointers refer to the caller's form.
  std::vector<schema::Violation> violations;

  bool ok() const { return violations.empty(); }
};

// A schema as one dialect expresses it, and the way back. Immutable; owned by its Shape.
class WireSchema {
 public:
  // Why the dialect cannot express the schema or it is past the dialect's limits; empty if it
  // can. When it cannot, nothing else here may be used.
  const std::string& obstacle() const;

  // The schema to send. In every dialect but kPlain its root is an object.
  const std::string& json() const;

  // Constraints that the provider will not enforce, for a person.
  const std::vector<std::string>& notes() const;

  // What the schema counts against Anthropic's limits for a whole request.
  int optional_properties() const;
  int union_properties() const;

  // Restores a value written for json() to the caller's form, and validates it against the
  // caller's own schema.
  Reading Read(json::Value wire) const;

  // How values travel, for reading part of one; see plan.h and restore.h.
  const shape::Plan& plan() const;

  ~WireSchema();

 private:
  friend class Shape;
  WireSchema(const Shape& shape, Dialect dialect);

  const Shape& shape_;
  std::unique_ptr<const shape::Adaptation> adaptation_;
};

struct ShapeOptions {
  v1::SchemaProfile profile = v1::SCHEMA_PROFILE_STANDARD;
  bool assert_formats = true;
};

// A caller's schema, from any notation, compiled once. Safe to share between threads.
class Shape {
 public:
  // InvalidArgument gives the first few faults with their pointers; `problems` gets them all.
  // Equal sources share one Shape, through a bounded cache.
  static absl::StatusOr<std::shared_ptr<const Shape>> From(
      const v1::SchemaSource& source, ShapeOptions options = {},
      std::vector<schema::Problem>* problems = nullptr);
  static absl::StatusOr<std::shared_ptr<const Shape>> FromJson(
      std::string_view text, ShapeOptions options = {},
      std::vector<schema::Problem>* problems = nullptr);
  // For a type that is loaded already, without the fields at the `hidden` paths (see
  // MessageType::JsonSchema). Not cached.
  static absl::StatusOr<std::shared_ptr<const Shape>> FromMessage(
      const MessageType& type, std::span<const std::string> hidden = {});

  // The caller's schema as JSON Schema text.
  const std::string& json() const;

  // For a protobuf type, its URL in `google.protobuf.Any`; otherwise empty.
  const std::string& type_url() const;

  // Checks a value that is already in the caller's form, and changes nothing.
  std::vector<schema::Violation> Validate(json::Value value) const;

  // Adapts on first use.
  const WireSchema& For(Dialect dialect) const;

  ~Shape();

 private:
  friend class WireSchema;
  Shape();

  static absl::StatusOr<std::shared_ptr<const Shape>> Compile(
      std::string_view text, ShapeOptions options, std::optional<MessageType> message,
      std::vector<schema::Problem>* problems);

  struct Adapted {
    std::once_flag once;
    std::unique_ptr<const WireSchema> wire;
  };

  std::string json_;
  std::string type_url_;
  std::optional<MessageType> message_;
  std::unique_ptr<const schema::Schema> schema_;
  mutable std::array<Adapted, static_cast<size_t>(Dialect::kGemini) + 1> adapted_;
};

}  // namespace tenon
