#pragma once

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/dynamic_message.h"

namespace tenon {

// Protobuf types that are known only at run time. Safe to share between threads.
class TypePool {
 public:
  // Takes a serialized FileDescriptorSet, with its files in any order. The well-known types are
  // built in. InvalidArgument names a missing import or the first fault in a file.
  static absl::StatusOr<std::shared_ptr<const TypePool>> From(std::string_view descriptor_set);

  const google::protobuf::DescriptorPool& descriptors() const { return pool_; }

  // An empty message of a type in this pool. It must not outlive the pool.
  std::unique_ptr<google::protobuf::Message> New(const google::protobuf::Descriptor& type) const;

 private:
  google::protobuf::DescriptorPool pool_;
  mutable google::protobuf::DynamicMessageFactory factory_;
};

}  // namespace tenon
