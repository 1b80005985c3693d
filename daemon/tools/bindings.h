#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/map.h"
#include "runtime/protobuf/message_type.h"

namespace tenon::tools {

// The fields of a request that come from the run's context. Safe to share between threads.
class Bindings {
 public:
  using Strings = google::protobuf::Map<std::string, std::string>;

  // `bind` maps dotted paths to keys of the context. Each must name one scalar or enum field.
  static absl::StatusOr<Bindings> From(const MessageType& request, const Strings& bind);

  // A serialized request with every bound field replaced. Fails, without quoting the value, if a
  // key is missing or empty, or does not suit its field.
  absl::StatusOr<std::string> Apply(std::string_view request, const Strings& context) const;

 private:
  struct Binding {
    std::string path;
    std::string key;
    std::vector<const google::protobuf::FieldDescriptor*> fields;
  };

  explicit Bindings(MessageType type) : type_(std::move(type)) {}

  MessageType type_;
  std::vector<Binding> bindings_;
};

}  // namespace tenon::tools
