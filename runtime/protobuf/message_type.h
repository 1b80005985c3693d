#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "runtime/json/value.h"
#include "runtime/schema/violation.h"

namespace google::protobuf {
class Descriptor;
}  // namespace google::protobuf

namespace tenon {

class TypePool;

// The keyword of the violation for a second member of a oneof.
inline constexpr std::string_view kOneofKeyword = "oneof";

// A protobuf message type and its JSON form. Cheap to copy, and safe to share between threads.
class MessageType {
 public:
  // `name` is a full name, such as `billing.v1.Answer`. InvalidArgument if there is no such type.
  static absl::StatusOr<MessageType> Find(std::shared_ptr<const TypePool> pool,
                                          std::string_view name);
  // The same from a serialized FileDescriptorSet; see TypePool::From.
  static absl::StatusOr<MessageType> Load(std::string_view descriptor_set, std::string_view name);

  const TypePool& pool() const { return *pool_; }
  const google::protobuf::Descriptor& descriptor() const { return *descriptor_; }
  // The type's URL in `google.protobuf.Any`.
  std::string url() const;

  // JSON Schema text for the JSON form. Comments become descriptions, and fields without explicit
  // presence are required.
  //
  // `hidden` holds dotted paths of field names, such as `account.tenant_id`. The schema forbids
  // those fields and the other members of their oneofs. InvalidArgument if a path names no field,
  // or passes through one that is not a single message.
  absl::StatusOr<std::string> JsonSchema(std::span<const std::string> hidden = {}) const;

  // Sets `serialized` from the JSON form, or says where that fails. Absent fields stay unset, even
  // required ones.
  std::optional<schema::Violation> FromJson(json::Value value, std::string& serialized) const;

  // The JSON form of a serialized message. Fields without explicit presence are always written.
  absl::StatusOr<std::string> ToJson(std::string_view serialized) const;

 private:
  MessageType(std::shared_ptr<const TypePool> pool, const google::protobuf::Descriptor& descriptor)
      : pool_(std::move(pool)), descriptor_(&descriptor) {}

  std::shared_ptr<const TypePool> pool_;
  const google::protobuf::Descriptor* descriptor_;
};

}  // namespace tenon
