#include "runtime/protobuf/type_pool.h"

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "google/protobuf/any.pb.h"
#include "google/protobuf/api.pb.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/empty.pb.h"
#include "google/protobuf/field_mask.pb.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/timestamp.pb.h"
#include "google/protobuf/wrappers.pb.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon {
namespace {

namespace pb = google::protobuf;

constexpr int kMaxImportDepth = 100;

// Protobuf checks every name but this one.
absl::Status CheckJsonNames(const pb::RepeatedPtrField<pb::DescriptorProto>& types) {
  for (const pb::DescriptorProto& type : types) {
    for (const pb::FieldDescriptorProto& field : type.field()) {
      if (IsUtf8(field.json_name())) continue;
      return InvalidArgument("the json_name of ", ToUtf8(type.name() + "." + field.name()),
                             " is not UTF-8");
    }
    TENON_RETURN_IF_ERROR(CheckJsonNames(type.nested_type()));
  }
  return absl::OkStatus();
}

// Builds files into a pool, each after its imports.
class Loader : public pb::DescriptorPool::ErrorCollector {
 public:
  Loader(const pb::FileDescriptorSet& set, pb::DescriptorPool& pool) : pool_(pool) {
    for (const pb::FileDescriptorProto& file : set.file()) given_.emplace(file.name(), &file);
  }

  absl::Status Load(const std::string& name, int depth = 0) {
    if (pool_.FindFileByName(name) != nullptr) return absl::OkStatus();
    const auto given = given_.find(name);
    if (given == given_.end()) return LoadBuiltIn(name, depth);
    return Build(*given->second, depth);
  }

  absl::Status LoadBuiltIn(const std::string& name, int depth = 0) {
    const pb::FileDescriptor* file = pb::DescriptorPool::generated_pool()->FindFileByName(name);
    if (file == nullptr || !absl::StartsWith(name, "google/protobuf/")) {
      return InvalidArgument("the descriptor set lacks the import \"", ToUtf8(name),
                             "\"; make it with --include_imports");
    }
    pb::FileDescriptorProto proto;
    file->CopyTo(&proto);
    return Build(proto, depth);
  }

 private:
  absl::Status Build(const pb::FileDescriptorProto& file, int depth) {
    if (depth > kMaxImportDepth) {
      return InvalidArgument("the imports of \"", ToUtf8(file.name()),
                             "\" form a cycle or are more than ", kMaxImportDepth, " deep");
    }
    for (const std::string& name : file.dependency()) TENON_RETURN_IF_ERROR(Load(name, depth + 1));
    TENON_RETURN_IF_ERROR(CheckJsonNames(file.message_type()));
    if (pool_.BuildFileCollectingErrors(file, this) == nullptr) return InvalidArgument(error_);
    return absl::OkStatus();
  }

  void AddError(const std::string& file, const std::string& element, const pb::Message*,
                ErrorLocation, const std::string& message) override {
    if (error_.empty()) error_ = ToUtf8(absl::StrCat(file, ": ", element, ": ", message));
  }

  pb::DescriptorPool& pool_;
  absl::flat_hash_map<std::string, const pb::FileDescriptorProto*> given_;
  std::string error_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const TypePool>> TypePool::From(std::string_view descriptor_set) {
  pb::FileDescriptorSet set;
  if (!set.ParseFromArray(descriptor_set.data(), static_cast<int>(descriptor_set.size()))) {
    return InvalidArgument("the descriptor set is not a serialized FileDescriptorSet");
  }
  auto types = std::make_shared<TypePool>();
  Loader loader(set, types->pool_);
  // Loaded first, so that a type with a JSON form of its own always has the standard fields.
  // A static link keeps only the files whose types are named; `Api` stands for the rarer ones.
  pb::Api::descriptor();
  for (const pb::Descriptor* type :
       {pb::Any::descriptor(), pb::Duration::descriptor(), pb::Empty::descriptor(),
        pb::FieldMask::descriptor(), pb::Struct::descriptor(), pb::Timestamp::descriptor(),
        pb::BoolValue::descriptor()}) {
    TENON_RETURN_IF_ERROR(loader.LoadBuiltIn(type->file()->name()));
  }
  for (const pb::FileDescriptorProto& file : set.file()) {
    TENON_RETURN_IF_ERROR(loader.Load(file.name()));
  }
  return types;
}

std::unique_ptr<pb::Message> TypePool::New(const pb::Descriptor& type) const {
  return std::unique_ptr<pb::Message>(factory_.GetPrototype(&type)->New());
}

}  // namespace tenon
