#include "runtime/protobuf/message_type.h"

#include <utility>

#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/util/json_util.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/protobuf/footprint.h"
#include "runtime/protobuf/type_pool.h"

namespace tenon {

namespace pb = google::protobuf;

absl::StatusOr<MessageType> MessageType::Find(std::shared_ptr<const TypePool> pool,
                                              std::string_view name) {
  if (name.starts_with('.')) name.remove_prefix(1);
  const pb::Descriptor* type = pool->descriptors().FindMessageTypeByName(std::string(name));
  if (type == nullptr) {
    return InvalidArgument("there is no message type \"", ToUtf8(name),
                           "\"; give its full name, with the package");
  }
  return MessageType(std::move(pool), *type);
}

absl::StatusOr<MessageType> MessageType::Load(std::string_view descriptor_set,
                                              std::string_view name) {
  // The set may have come in a request, as bytes that nothing has looked into.
  pb::io::ArrayInputStream bytes(descriptor_set.data(), static_cast<int>(descriptor_set.size()));
  const absl::Status fits = CheckFootprint(bytes, *pb::FileDescriptorSet::descriptor());
  if (absl::IsResourceExhausted(fits))
    return InvalidArgument("the descriptor set: ", fits.message());
  TENON_ASSIGN_OR_RETURN(auto pool, TypePool::From(descriptor_set));
  return Find(std::move(pool), name);
}

std::string MessageType::url() const { return "type.googleapis.com/" + descriptor_->full_name(); }

absl::StatusOr<std::string> MessageType::ToJson(std::string_view serialized) const {
  const std::unique_ptr<pb::Message> message = pool_->New(*descriptor_);
  if (!message->ParseFromArray(serialized.data(), static_cast<int>(serialized.size()))) {
    return InvalidArgument("the bytes are not a serialized ", descriptor_->full_name());
  }
  pb::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  std::string text;
  if (const auto status = pb::util::MessageToJsonString(*message, &text, options); !status.ok()) {
    return InvalidArgument("the ", descriptor_->full_name(),
                           " has no JSON form: ", ToUtf8(status.message().as_string()));
  }
  return text;
}

}  // namespace tenon
