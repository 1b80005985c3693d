#include "runtime/protobuf/footprint.h"

#include "absl/container/flat_hash_map.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/message.h"
#include "google/protobuf/wire_format_lite.h"
#include "runtime/base/status.h"

namespace tenon {
namespace {

namespace pb = google::protobuf;
using Wire = pb::internal::WireFormatLite;

// An allocated string and its place in a list, or an unknown field.
constexpr size_t kStringBytes = 64;
constexpr size_t kNumberBytes = 16;

class Scale {
 public:
  explicit Scale(pb::io::ZeroCopyInputStream& bytes) : input_(&bytes) {}

  // Reads to the end of a message, or of a group. `type` is null if it is not known. False if it is
  // malformed or too heavy.
  bool Weigh(const pb::Descriptor* type) {
    while (const uint32_t tag = input_.ReadTag()) {
      if (Wire::GetTagWireType(tag) == Wire::WIRETYPE_END_GROUP) return type == nullptr;
      if (!WeighField(type, tag) || too_heavy()) return false;
    }
    return input_.ConsumedEntireMessage();
  }

  bool too_heavy() const { return weight_ > kMaxFootprintBytes; }

 private:
  bool WeighField(const pb::Descriptor* type, uint32_t tag) {
    if (Wire::GetTagWireType(tag) == Wire::WIRETYPE_START_GROUP) {
      weight_ += kStringBytes;
      if (!input_.IncrementRecursionDepth() || !Weigh(nullptr)) return false;
      input_.DecrementRecursionDepth();
      return true;
    }
    if (Wire::GetTagWireType(tag) != Wire::WIRETYPE_LENGTH_DELIMITED) {
      weight_ += kNumberBytes;
      return Wire::SkipField(&input_, tag);
    }
    int size = 0;
    if (!input_.ReadVarintSizeAsInt(&size)) return false;
    weight_ += kStringBytes;
    const pb::FieldDescriptor* field =
        type == nullptr ? nullptr : type->FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    if (field == nullptr || field->message_type() == nullptr) {
      if (field != nullptr && field->is_packable()) weight_ += size * sizeof(int32_t);
      return input_.Skip(size);
    }
    weight_ += SizeOf(*field->message_type());
    const auto [limit, depth_left] = input_.IncrementRecursionDepthAndPushLimit(size);
    return depth_left >= 0 && Weigh(field->message_type()) &&
           input_.DecrementRecursionDepthAndPopLimit(limit);
  }

  size_t SizeOf(const pb::Descriptor& type) {
    const auto [known, is_new] = sizes_.try_emplace(&type);
    // A map has no entries in memory, only their keys and values.
    if (is_new && !type.options().map_entry()) {
      known->second = pb::MessageFactory::generated_factory()->GetPrototype(&type)->SpaceUsedLong();
    }
    return known->second;
  }

  pb::io::CodedInputStream input_;
  size_t weight_ = 0;
  absl::flat_hash_map<const pb::Descriptor*, size_t> sizes_;
};

}  // namespace

absl::Status CheckFootprint(pb::io::ZeroCopyInputStream& bytes, const pb::Descriptor& type) {
  Scale scale(bytes);
  if (scale.Weigh(&type)) return absl::OkStatus();
  if (!scale.too_heavy()) return InvalidArgument("it is not a serialized ", type.name());
  return absl::ResourceExhaustedError(
      absl::StrCat("it has too many fields: apart from their text, they pass the limit of ",
                   kMaxFootprintBytes >> 20, " MiB of memory"));
}

}  // namespace tenon
