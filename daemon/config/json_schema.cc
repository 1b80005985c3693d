#include "daemon/config/json_schema.h"

#include <map>
#include <vector>

#include "absl/strings/str_replace.h"
#include "daemon/config/keys.h"
#include "daemon/config/scalar.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/duration.pb.h"
#include "runtime/json/writer.h"
#include "runtime/protobuf/comment.h"
#include "tenon/v1/config.pb.h"

namespace tenon::config {

// A FileDescriptorSet of config.proto and its imports, with comments. The build writes it.
std::string_view CommentedProtos();

namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

constexpr char kText[] = R"({"type":["string","number","boolean"]})";
constexpr char kVariable[] = R"({"type":"string","pattern":"\\$[A-Za-z_{]"})";
constexpr char kSize[] = R"({"type":"string","pattern":"^[1-9][0-9]* ?[KMG]iB$"})";
constexpr char kDuration[] =
    R"j({"type":"string","pattern":"^(([0-9.]+(ns|us|ms|s|m|h))+|[0-9.]+d)$"})j";
constexpr char kVariableName[] = R"({"type":"string","pattern":"^[A-Za-z0-9_]+$"})";
constexpr char kWords[] = R"({"type":["string","array"]})";
constexpr char kArgv[] =
    R"({"type":"object","required":["argv"],"maxProperties":1,"properties":{"argv":{}}})";
constexpr char kReference[] = R"({"type":"object","minProperties":1,"maxProperties":1,)"
                              R"("properties":{"file":{},"exec":{}},"additionalProperties":false})";
constexpr char kSchema[] = R"j({"type":["object","boolean","string"],"pattern":"^(file|exec):"})j";

std::string AnyOf(std::initializer_list<absl::string_view> schemas) {
  return absl::StrCat(R"({"anyOf":[)", absl::StrJoin(schemas, ","), "]}");
}

std::string EnumSchema(const pb::EnumDescriptor& type) {
  std::string schema;
  json::Writer writer(schema);
  writer.BeginObject().Key("enum").BeginArray();
  for (int i = 1; i < type.value_count(); ++i) writer.String(ShortName(*type.value(i)));
  writer.EndArray().EndObject();
  return schema;
}

std::string ScalarSchema(const Field& field) {
  switch (field.cpp_type()) {
    case Field::CPPTYPE_STRING:
      if (IsLoadable(field)) return AnyOf({kText, kReference});
      return NamesVariable(field) ? kVariableName : kText;
    case Field::CPPTYPE_BOOL:
      return AnyOf({R"({"type":"boolean"})", kVariable});
    case Field::CPPTYPE_ENUM:
      return AnyOf({EnumSchema(*field.enum_type()), kVariable});
    case Field::CPPTYPE_FLOAT:
    case Field::CPPTYPE_DOUBLE:
      return AnyOf({R"({"type":"number"})", kVariable});
    default:
      const std::string count =
          absl::StrCat(R"({"type":"integer","minimum":)", MayBeZero(field) ? 0 : 1, "}");
      return CountsBytes(field) ? AnyOf({count, kSize, kVariable}) : AnyOf({count, kVariable});
  }
}

class Generator {
 public:
  Generator() {
    pb::FileDescriptorSet files;
    files.ParseFromArray(CommentedProtos().data(), static_cast<int>(CommentedProtos().size()));
    for (const pb::FileDescriptorProto& file : files.file()) commented_.BuildFile(file);
  }

  std::string Root() {
    std::string schema;
    json::Writer writer(schema);
    writer.BeginObject().Key("$schema").String("http://json-schema.org/draft-07/schema#");
    writer.Key("title").String("Tenon config").Key("type").String("object");
    writer.Key("properties").BeginObject();
    WriteProperties(*v1::Config::descriptor(), {}, writer);
    writer.Key(kInterlocutor).Raw(ObjectSchema(*v1::Agent::descriptor(), kInterlocutorKeys));
    writer.EndObject().Key("patternProperties").Raw(R"({"^x-":{}})");
    writer.Key("additionalProperties").Bool(false).Key("definitions").BeginObject();
    for (const auto& [name, definition] : definitions_) writer.Key(name).Raw(definition);
    writer.EndObject().EndObject();
    return schema;
  }

 private:
  void WriteProperties(const pb::Descriptor& type, std::span<const Rename> renames,
                       json::Writer& writer) {
    for (int i = 0; i < type.field_count(); ++i) {
      const Field& field = *type.field(i);
      writer.Key(KeyOf(field, renames)).BeginObject();
      const std::string comment = CommentOf(*commented_.FindFieldByName(field.full_name()));
      if (!comment.empty()) {
        writer.Key("description").String(absl::StrReplaceAll(comment, {{"\n", " "}}));
      }
      if (field.is_map()) {
        writer.Key("type").Raw(R"(["object","null"])");
        writer.Key("additionalProperties").Raw(ValueSchema(*field.message_type()->map_value()));
      } else if (field.is_repeated()) {
        const bool filled = MustNotBeEmpty(field);
        writer.Key("type").Raw(filled ? R"("array")" : R"(["array","null"])");
        if (filled) writer.Key("minItems").Int(1);
        writer.Key("items").Raw(ValueSchema(field));
      } else {
        writer.Key("allOf").BeginArray().Raw(ValueSchema(field)).EndArray();
      }
      writer.EndObject();
    }
  }

  std::string ObjectSchema(const pb::Descriptor& type, std::span<const Rename> renames = {}) {
    std::string schema;
    json::Writer writer(schema);
    writer.BeginObject().Key("type").String("object").Key("properties").BeginObject();
    WriteProperties(type, renames, writer);
    writer.EndObject().Key("additionalProperties").Bool(false);
    if (type.real_oneof_decl_count() > 0) WriteRivals(type, writer);
    writer.EndObject();
    return schema;
  }

  // Each key of a `oneof` forbids the others.
  static void WriteRivals(const pb::Descriptor& type, json::Writer& writer) {
    writer.Key("dependencies").BeginObject();
    for (int i = 0; i < type.field_count(); ++i) {
      const pb::OneofDescriptor* choice = type.field(i)->real_containing_oneof();
      if (choice == nullptr) continue;
      writer.Key(KeyOf(*type.field(i))).BeginObject().Key("properties").BeginObject();
      for (int j = 0; j < choice->field_count(); ++j) {
        if (choice->field(j) != type.field(i)) writer.Key(KeyOf(*choice->field(j))).Bool(false);
      }
      writer.EndObject().EndObject();
    }
    writer.EndObject();
  }

  std::string ValueSchema(const Field& field) {
    if (HoldsJson(field)) return "{}";
    const pb::Descriptor* type = field.message_type();
    if (type == nullptr) return ScalarSchema(field);
    if (definitions_.try_emplace(type->name()).second) {
      definitions_[type->name()] = MessageSchema(*type);
    }
    return absl::StrCat(R"({"$ref":"#/definitions/)", type->name(), "\"}");
  }

  std::string MessageSchema(const pb::Descriptor& type) {
    if (&type == v1::SchemaSource::descriptor()) return kSchema;
    if (&type == pb::Duration::descriptor()) return AnyOf({kDuration, kVariable});
    if (&type == v1::Command::descriptor()) return AnyOf({kWords, kArgv});
    const std::string_view main = MainKey(type, "");
    if (main.empty()) return ObjectSchema(type);
    return AnyOf({ObjectSchema(type), main == "command" ? kWords : kText});
  }

  pb::DescriptorPool commented_;
  std::map<std::string, std::string> definitions_;
};

}  // namespace

std::string ConfigJsonSchema() { return Generator().Root(); }

}  // namespace tenon::config
