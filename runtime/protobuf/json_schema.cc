// MessageType::JsonSchema.

#include <algorithm>
#include <map>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/descriptor.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/json/writer.h"
#include "runtime/protobuf/comment.h"
#include "runtime/protobuf/message_type.h"

namespace tenon {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::EnumDescriptor;
using google::protobuf::OneofDescriptor;
using Field = google::protobuf::FieldDescriptor;

// The hidden fields below one message. A field with nothing below it is hidden whole.
struct Hidden {
  std::map<const Field*, std::unique_ptr<Hidden>> fields;

  bool Hides(const Field& field) const {
    return std::ranges::any_of(fields, [&](const auto& entry) {
      if (entry.first == &field) return entry.second == nullptr;
      return field.containing_oneof() != nullptr &&
             field.containing_oneof() == entry.first->containing_oneof();
    });
  }
};

bool IsWellKnown(const Descriptor& type) {
  return type.well_known_type() != Descriptor::WELLKNOWNTYPE_UNSPECIFIED;
}

absl::Status Hide(const Descriptor& root, const std::string& path, Hidden& tree) {
  const Descriptor* type = &root;
  Hidden* level = &tree;
  const std::vector<std::string> names = absl::StrSplit(path, '.');
  for (const std::string& name : names) {
    if (type == nullptr || IsWellKnown(*type)) {
      return InvalidArgument("\"", path, "\" passes through a field that is not a plain message");
    }
    const Field* field = type->FindFieldByName(name);
    if (field == nullptr) {
      std::vector<std::string_view> known;
      for (int i = 0; i < type->field_count(); ++i) known.push_back(type->field(i)->name());
      return InvalidArgument(type->full_name(), " has no field \"", name, "\"",
                             DidYouMean(name, known));
    }
    const auto [entry, added] = level->fields.try_emplace(field);
    if (&name == &names.back()) {
      entry->second = nullptr;
    } else if (added) {
      entry->second = std::make_unique<Hidden>();
    }
    if (entry->second == nullptr) break;
    level = entry->second.get();
    type = field->is_repeated() ? nullptr : field->message_type();
  }
  return absl::OkStatus();
}

void AddLine(std::string& text, std::string_view line) {
  if (!line.empty()) absl::StrAppend(&text, text.empty() ? "" : "\n", Absl(line));
}

class SchemaWriter {
 public:
  SchemaWriter(const Descriptor& root, const Hidden& hidden) : root_(root), hidden_(hidden) {}

  std::string Write() && {
    std::string about;
    out_.BeginObject();
    if (IsWellKnown(root_)) {
      WellKnown(root_, about);
    } else {
      Message(root_, hidden_, about);
    }
    Describe(about);
    if (!definitions_.empty()) {
      out_.Key("$defs").BeginObject();
      // Writing one definition may add others.
      for (size_t i = 0; i < definitions_.size(); ++i) {
        about.clear();
        out_.Key(definitions_[i]->full_name()).BeginObject();
        Message(*definitions_[i], {}, about);
        Describe(about);
        out_.EndObject();
      }
      out_.EndObject();
    }
    out_.EndObject();
    return std::move(text_);
  }

 private:
  // The methods below write keywords into an open schema object, and add to its description.

  void Message(const Descriptor& type, const Hidden& hidden, std::string& about) {
    AddLine(about, CommentOf(type));
    std::vector<const Field*> fields;
    for (int i = 0; i < type.field_count(); ++i) {
      if (!hidden.Hides(*type.field(i))) fields.push_back(type.field(i));
    }
    Type("object").Key("properties").BeginObject();
    for (const Field* field : fields) {
      const auto below = hidden.fields.find(field);
      Property(*field, below == hidden.fields.end() ? nullptr : below->second.get());
    }
    out_.EndObject().Key("required").BeginArray();
    for (const Field* field : fields) {
      if (field->is_required() || !field->has_presence()) out_.String(NameOf(*field));
    }
    out_.EndArray().Key("additionalProperties").Bool(false);
    Oneofs(fields, about);
  }

  // Each member forbids the later ones. Providers refuse a union at the root, and this is none.
  void Oneofs(const std::vector<const Field*>& fields, std::string& about) {
    std::map<int, std::vector<std::string>> members;
    for (const Field* field : fields) {
      const OneofDescriptor* oneof = field->real_containing_oneof();
      if (oneof != nullptr) members[oneof->index()].push_back(NameOf(*field));
    }
    std::erase_if(members, [](const auto& oneof) { return oneof.second.size() < 2; });
    if (members.empty()) return;
    out_.Key("dependentSchemas").BeginObject();
    for (const auto& [index, names] : members) {
      AddLine(about, CommentOf(*fields[0]->containing_type()->oneof_decl(index)));
      AddLine(about, absl::StrCat("Set at most one of: ", absl::StrJoin(names, ", "), "."));
      for (size_t i = 0; i + 1 < names.size(); ++i) {
        out_.Key(names[i]).BeginObject().Key("properties").BeginObject();
        for (size_t j = i + 1; j < names.size(); ++j) out_.Key(names[j]).Bool(false);
        out_.EndObject().EndObject();
      }
    }
    out_.EndObject();
  }

  void Property(const Field& field, const Hidden* hidden) {
    std::string about = CommentOf(field);
    out_.Key(NameOf(field)).BeginObject();
    if (hidden != nullptr) {
      Message(*field.message_type(), *hidden, about);
    } else if (field.is_map()) {
      Type("object");
      MapKey(*field.message_type()->map_key());
      Nested("additionalProperties", *field.message_type()->map_value());
    } else if (field.is_repeated()) {
      Type("array");
      Nested("items", field);
    } else {
      Single(field, about);
    }
    Describe(about);
    out_.EndObject();
  }

  void Nested(std::string_view keyword, const Field& field) {
    std::string about;
    out_.Key(keyword).BeginObject();
    Single(field, about);
    Describe(about);
    out_.EndObject();
  }

  // One spelling for each key, so that two keys never become one.
  void MapKey(const Field& key) {
    if (key.type() == Field::TYPE_STRING) return;
    out_.Key("propertyNames").BeginObject().Key("pattern");
    if (key.type() == Field::TYPE_BOOL) {
      out_.String("^(true|false)$");
    } else {
      const bool is_signed =
          key.cpp_type() == Field::CPPTYPE_INT32 || key.cpp_type() == Field::CPPTYPE_INT64;
      out_.String(is_signed ? "^(0|-?[1-9][0-9]*)$" : "^(0|[1-9][0-9]*)$");
    }
    out_.EndObject();
  }

  void Single(const Field& field, std::string& about) {
    switch (field.cpp_type()) {
      case Field::CPPTYPE_INT32:
        Type("integer").Key("minimum").Int(INT32_MIN).Key("maximum").Int(INT32_MAX);
        return;
      case Field::CPPTYPE_UINT32:
        Type("integer").Key("minimum").Int(0).Key("maximum").Int(UINT32_MAX);
        return;
      case Field::CPPTYPE_INT64:
        return Wide("^-?[0-9]{1,19}$", std::to_string(INT64_MIN), INT64_MAX, about);
      case Field::CPPTYPE_UINT64:
        return Wide("^[0-9]{1,20}$", "0", UINT64_MAX, about);
      case Field::CPPTYPE_DOUBLE:
      case Field::CPPTYPE_FLOAT:
        Type("number");
        return;
      case Field::CPPTYPE_BOOL:
        Type("boolean");
        return;
      case Field::CPPTYPE_STRING:
        Type("string");
        if (field.type() != Field::TYPE_BYTES) return;
        out_.Key("pattern").String("^[A-Za-z0-9+/_-]*={0,2}$");
        return AddLine(about, "Bytes in base64.");
      case Field::CPPTYPE_ENUM:
        return Enum(*field.enum_type(), about);
      case Field::CPPTYPE_MESSAGE:
        if (IsWellKnown(*field.message_type())) return WellKnown(*field.message_type(), about);
        return Reference(*field.message_type());
    }
  }

  // The JSON form takes a string or a number. Only a string is safe from a provider's rounding.
  void Wide(std::string_view pattern, std::string_view least, uint64_t most, std::string& about) {
    out_.Key("type").Raw(R"(["string","integer"])").Key("pattern").String(pattern);
    out_.Key("minimum").Raw(least).Key("maximum").Raw(std::to_string(most));
    AddLine(about, "A 64-bit integer, as a string of digits.");
  }

  void Enum(const EnumDescriptor& type, std::string& about) {
    if (type.full_name() == "google.protobuf.NullValue") {
      Type("null");
      return;
    }
    AddLine(about, CommentOf(type));
    Type("string").Key("enum").BeginArray();
    for (int i = 0; i < type.value_count(); ++i) {
      out_.String(type.value(i)->name());
      const std::string comment = CommentOf(*type.value(i));
      if (!comment.empty()) AddLine(about, absl::StrCat(type.value(i)->name(), ": ", comment));
    }
    out_.EndArray();
  }

  void WellKnown(const Descriptor& type, std::string& about) {
    switch (type.well_known_type()) {
      case Descriptor::WELLKNOWNTYPE_TIMESTAMP:
        Type("string").Key("format").String("date-time");
        return;
      case Descriptor::WELLKNOWNTYPE_DURATION:
        Type("string").Key("pattern").String(R"(^-?[0-9]{1,12}(\.[0-9]{1,9})?s$)");
        return AddLine(about, R"(Seconds, such as "1.5s".)");
      case Descriptor::WELLKNOWNTYPE_FIELDMASK:
        Type("string").Key("pattern").String("^[A-Za-z0-9.,]*$");
        return AddLine(about, "Field paths in lowerCamelCase, joined by commas.");
      case Descriptor::WELLKNOWNTYPE_ANY:
        Type("object").Key("required").Raw(R"(["@type"])");
        return AddLine(about, R"(A message's fields, with its type URL in "@type".)");
      case Descriptor::WELLKNOWNTYPE_STRUCT:
        Type("object");
        return;
      case Descriptor::WELLKNOWNTYPE_LISTVALUE:
        Type("array");
        return;
      case Descriptor::WELLKNOWNTYPE_VALUE:
        return;
      default:  // A wrapper is written as the value inside it.
        return Single(*type.field(0), about);
    }
  }

  void Reference(const Descriptor& type) {
    if (&type == &root_ && hidden_.fields.empty()) {
      out_.Key("$ref").String("#");
      return;
    }
    if (defined_.insert(&type).second) definitions_.push_back(&type);
    out_.Key("$ref").String("#/$defs/" + type.full_name());
  }

  json::Writer& Type(std::string_view name) { return out_.Key("type").String(name); }
  void Describe(const std::string& about) {
    if (!about.empty()) out_.Key("description").String(about);
  }
  static std::string NameOf(const Field& field) { return field.json_name(); }

  const Descriptor& root_;
  const Hidden& hidden_;
  std::string text_;
  json::Writer out_{text_};
  std::vector<const Descriptor*> definitions_;
  absl::flat_hash_set<const Descriptor*> defined_;
};

}  // namespace

absl::StatusOr<std::string> MessageType::JsonSchema(std::span<const std::string> hidden) const {
  Hidden tree;
  for (const std::string& path : hidden) TENON_RETURN_IF_ERROR(Hide(*descriptor_, path, tree));
  return SchemaWriter(*descriptor_, tree).Write();
}

}  // namespace tenon
