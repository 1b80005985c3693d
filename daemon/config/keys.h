#pragma once

#include <span>
#include <string>
#include <string_view>

#include "google/protobuf/descriptor.h"

namespace tenon::config {

// A field that one notation writes under another key.
struct Rename {
  std::string_view field;
  std::string_view key;
};

// Whether the field holds JSON text, which the file writes as plain YAML.
bool HoldsJson(const google::protobuf::FieldDescriptor& field);

// The field's name, without `_json`.
std::string_view KeyOf(const google::protobuf::FieldDescriptor& field,
                       std::span<const Rename> renames = {});

// Null if no field has that key.
const google::protobuf::FieldDescriptor* FindField(const google::protobuf::Descriptor& type,
                                                   std::string_view key,
                                                   std::span<const Rename> renames = {});

// Such as "provider, model, instructions".
std::string ListKeys(const google::protobuf::Descriptor& type,
                     std::span<const Rename> renames = {});

// Says that `key` is unknown, and what was probably meant.
std::string ExplainUnknownKey(const google::protobuf::Descriptor& type, std::string_view key,
                              std::span<const Rename> renames = {});

}  // namespace tenon::config
