#pragma once

#include <array>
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

// A top-level key for one agent, and the keys that differ under it.
inline constexpr std::string_view kInterlocutor = "interlocutor";
inline constexpr std::array<Rename, 2> kInterlocutorKeys = {
    {{"id", "name"}, {"instructions", "prompt"}}};

// Whether the field holds JSON text, which the file writes as plain YAML.
bool HoldsJson(const google::protobuf::FieldDescriptor& field);

// Text that `file:` or `exec:` may supply.
bool IsLoadable(const google::protobuf::FieldDescriptor& field);

// Text in which a dollar sign is just that.
bool IsVerbatim(const google::protobuf::FieldDescriptor& field);

// The name of an environment variable.
bool NamesVariable(const google::protobuf::FieldDescriptor& field);

// A list of what is allowed. Without entries it would allow everything, which no one means by `[]`.
bool MustNotBeEmpty(const google::protobuf::FieldDescriptor& field);

// The key that a bare string stands for where a message is expected; empty if there is none.
std::string_view MainKey(const google::protobuf::Descriptor& type, std::string_view text);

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
