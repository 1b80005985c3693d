#include "runtime/shape/shape.h"

#include <algorithm>
#include <utility>

#include "runtime/base/lru_cache.h"
#include "runtime/base/status.h"
#include "runtime/json/writer.h"
#include "runtime/schema/schema.h"
#include "runtime/schema/validate.h"
#include "runtime/shape/adapt.h"
#include "runtime/shape/restore.h"
#include "runtime/shape/typed.h"

namespace tenon {
namespace {

using SharedShape = absl::StatusOr<std::shared_ptr<const Shape>>;

schema::Profile ProfileOf(v1::SchemaProfile profile) {
  if (profile == v1::SCHEMA_PROFILE_PORTABLE) return schema::Profile::kPortable;
  return profile == v1::SCHEMA_PROFILE_LENIENT ? schema::Profile::kLenient
                                               : schema::Profile::kStandard;
}

template <typename Make>
SharedShape Cached(std::string_view notation, ShapeOptions options, std::string_view source,
                   Make make) {
  static auto& cache = *new LruCache<const Shape>(1024, size_t{128} << 20);
  std::string key =
      absl::StrCat(static_cast<int>(ProfileOf(options.profile)), options.assert_formats,
                   notation.size(), ":", Absl(notation), Absl(source));
  if (std::shared_ptr<const Shape> known = cache.Find(key)) return known;
  TENON_ASSIGN_OR_RETURN(std::shared_ptr<const Shape> made, make());
  // About what it takes once it is adapted: a few copies of its text, and 2 KiB a subschema.
  const size_t bytes = 4 * key.size() + 2048 * std::ranges::count(made->json(), '{');
  return cache.Add(std::move(key), std::move(made), bytes);
}

// For a fault of the source as a whole.
absl::Status Refuse(absl::Status status, std::vector<schema::Problem>* problems) {
  if (problems != nullptr) problems->push_back({"", std::string(status.message())});
  return status;
}

}  // namespace

WireSchema::WireSchema(const Shape& shape, Dialect dialect)
    : shape_(shape),
      adaptation_(std::make_unique<shape::Adaptation>(
          shape::Adapt(*shape.schema_,
                       {.dialect = dialect, .integers_as_strings = shape.message_.has_value()}))) {}

WireSchema::~WireSchema() = default;

const std::string& WireSchema::obstacle() const { return adaptation_->obstacle; }
const std::string& WireSchema::json() const { return adaptation_->json; }
const std::vector<std::string>& WireSchema::notes() const { return adaptation_->notes; }
int WireSchema::optional_properties() const { return adaptation_->optional_properties; }
int WireSchema::union_properties() const { return adaptation_->union_properties; }
const shape::Plan& WireSchema::plan() const { return adaptation_->plan; }

Reading WireSchema::Read(json::Value wire) const {
  shape::Restorer restorer;
  shape::Restored restored = restorer.Restore(plan(), wire);
  Reading reading = {.violations = std::move(restored.faults)};
  if (reading.ok()) reading.violations = schema::Validate(shape_.schema_->root(), restored.value);
  if (restored.value.exists() && shape_.message_) {
    std::string serialized;
    const auto fault = shape_.message_->FromJson(restored.value, serialized);
    // The schema can say of a oneof's second member only that it is not allowed.
    if (fault && (reading.ok() || fault->keyword == kOneofKeyword)) {
      reading.violations.insert(reading.violations.begin(), *fault);
    }
    if (reading.ok()) reading.protobuf = std::move(serialized);
  }
  if (reading.ok()) reading.json = json::ToText(restored.value);
  return reading;
}

Shape::Shape() = default;
Shape::~Shape() = default;

SharedShape Shape::From(const v1::SchemaSource& source, ShapeOptions options,
                        std::vector<schema::Problem>* problems) {
  if (source.has_json()) return FromJson(source.json(), options, problems);
  if (source.has_typed()) {
    if (source.ByteSizeLong() > schema::kMaxSchemaBytes) {
      return Refuse(InvalidArgument("the schema is larger than the limit of 8 MiB"), problems);
    }
    options.profile = v1::SCHEMA_PROFILE_PORTABLE;
    return Cached("typed", options, source.typed().SerializeAsString(), [&]() -> SharedShape {
      std::vector<schema::Problem> found;
      const std::string text = shape::TypedToJson(source.typed(), found);
      if (found.empty()) return Compile(text, options, std::nullopt, problems);
      if (problems != nullptr) *problems = found;
      return schema::ToStatus(found);
    });
  }
  if (!source.has_protobuf()) {
    return Refuse(InvalidArgument("the schema is empty: set typed, json or protobuf"), problems);
  }
  const v1::ProtobufType& type = source.protobuf();
  return Cached("protobuf " + type.message(), {}, type.descriptor_set(), [&]() -> SharedShape {
    const auto loaded = MessageType::Load(type.descriptor_set(), type.message());
    SharedShape made = loaded.ok() ? FromMessage(*loaded) : loaded.status();
    return made.ok() ? made : Refuse(made.status(), problems);
  });
}

SharedShape Shape::FromJson(std::string_view text, ShapeOptions options,
                            std::vector<schema::Problem>* problems) {
  const auto compile = [&] { return Compile(text, options, std::nullopt, problems); };
  // Text that is sure to be refused is not worth copying into a key.
  return text.size() > schema::kMaxSchemaBytes ? compile() : Cached("json", options, text, compile);
}

SharedShape Shape::FromMessage(const MessageType& type, std::span<const std::string> hidden) {
  TENON_ASSIGN_OR_RETURN(const std::string text, type.JsonSchema(hidden));
  return Compile(text, {}, type, nullptr);
}

SharedShape Shape::Compile(std::string_view text, ShapeOptions options,
                           std::optional<MessageType> message,
                           std::vector<schema::Problem>* problems) {
  std::shared_ptr<Shape> shape(new Shape());
  const schema::Options compile = {.profile = ProfileOf(options.profile),
                                   .assert_formats = options.assert_formats};
  TENON_ASSIGN_OR_RETURN(shape->schema_, schema::Schema::Compile(text, compile, problems));
  shape->json_ = json::ToText(shape->schema_->root().source);
  if (message) shape->type_url_ = message->url();
  shape->message_ = std::move(message);
  return shape;
}

const std::string& Shape::json() const { return json_; }
const std::string& Shape::type_url() const { return type_url_; }

std::vector<schema::Violation> Shape::Validate(json::Value value) const {
  if (message_) return For(Dialect::kPlain).Read(value).violations;
  return schema::Validate(schema_->root(), value);
}

const WireSchema& Shape::For(Dialect dialect) const {
  Adapted& adapted = adapted_[static_cast<size_t>(dialect)];
  std::call_once(adapted.once, [&] { adapted.wire.reset(new WireSchema(*this, dialect)); });
  return *adapted.wire;
}

}  // namespace tenon
