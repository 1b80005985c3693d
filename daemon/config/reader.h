#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "daemon/config/keys.h"
#include "daemon/config/report.h"
#include "google/protobuf/message.h"
#include "providers/yaml/node.h"
#include "runtime/shape/shape.h"

namespace tenon::config {

// Fills protobuf messages from YAML by reflection, so a new field of the config needs no code here.
// A field's name and type decide how it is written: docs/config.md has the rules.
class Reader {
 public:
  // Relative paths start at `folder`. Reading goes on after a fault.
  Reader(std::filesystem::path folder, Report& report)
      : folder_(std::move(folder)), report_(report) {}

  void ReadMessage(const yaml::Node& node, const Place& place, google::protobuf::Message& message,
                   std::span<const Rename> renames = {});

  // Fills `source` from a JSON Schema or `{protobuf: ...}`, and compiles it. Null after a fault.
  std::shared_ptr<const Shape> CompileSchema(yaml::Node node, const Place& place,
                                             ShapeOptions options, v1::SchemaSource& source);

  Report& report() { return report_; }

 private:
  using Field = google::protobuf::FieldDescriptor;
  using Message = google::protobuf::Message;

  void ReadField(const yaml::Node& node, const Place& place, const Field& field, Message& message);
  void ReadMap(const yaml::Node& node, const Place& place, const Field& field, Message& message);
  // One value: that of a singular field, or a further one of a repeated field.
  void ReadValue(const yaml::Node& node, const Place& place, const Field& field, Message& message);
  void ReadNested(const yaml::Node& node, const Place& place, Message& nested,
                  const Message& parent);
  absl::Status ReadScalar(const yaml::Node& node, const Field& field, Message& message) const;

  // These two, and CompileSchema, are in schema_reader.cc.
  void ReadSchema(const yaml::Node& node, const Place& place, ShapeOptions options,
                  v1::SchemaSource& source);
  bool ReadProtobufType(const yaml::Entry& entry, const Place& parent, v1::ProtobufType& type);

  std::filesystem::path folder_;
  Report& report_;
};

}  // namespace tenon::config
