#include "daemon/tools/bindings.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "runtime/base/status.h"
#include "runtime/protobuf/type_pool.h"

namespace tenon::tools {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

absl::StatusOr<std::vector<const Field*>> Resolve(const pb::Descriptor* type,
                                                  const std::string& path) {
  std::vector<const Field*> fields;
  for (const absl::string_view name : absl::StrSplit(path, '.')) {
    const Field* field = type == nullptr ? nullptr : type->FindFieldByName(std::string(name));
    if (field == nullptr || field->is_repeated())
      return InvalidArgument("it is not a single field");
    fields.push_back(field);
    type = field->message_type();
  }
  if (type != nullptr) return InvalidArgument("it is a message: bind one of its fields");
  return fields;
}

// Whether setting one path would clear the other.
bool ShareOneof(const std::vector<const Field*>& a, const std::vector<const Field*>& b) {
  const auto [left, right] = std::ranges::mismatch(a, b);
  return left != a.end() && right != b.end() && (*left)->containing_oneof() != nullptr &&
         (*left)->containing_oneof() == (*right)->containing_oneof();
}

// False if the text is not a value of the field's type.
bool Set(pb::Message& message, const Field* field, const std::string& text) {
  const pb::Reflection& reflection = *message.GetReflection();
  const auto parse = [&]<typename T>(bool (*read)(absl::string_view, T*),
                                     void (pb::Reflection::*set)(pb::Message*, const Field*, T)
                                         const) {
    T value{};
    if (!read(text, &value) || !std::isfinite(static_cast<double>(value))) return false;
    (reflection.*set)(&message, field, value);
    return true;
  };
  switch (field->cpp_type()) {
    case Field::CPPTYPE_INT32:
      return parse(absl::SimpleAtoi<int32_t>, &pb::Reflection::SetInt32);
    case Field::CPPTYPE_INT64:
      return parse(absl::SimpleAtoi<int64_t>, &pb::Reflection::SetInt64);
    case Field::CPPTYPE_UINT32:
      return parse(absl::SimpleAtoi<uint32_t>, &pb::Reflection::SetUInt32);
    case Field::CPPTYPE_UINT64:
      return parse(absl::SimpleAtoi<uint64_t>, &pb::Reflection::SetUInt64);
    case Field::CPPTYPE_FLOAT:
      return parse(absl::SimpleAtof, &pb::Reflection::SetFloat);
    case Field::CPPTYPE_DOUBLE:
      return parse(absl::SimpleAtod, &pb::Reflection::SetDouble);
    case Field::CPPTYPE_BOOL:
      return parse(absl::SimpleAtob, &pb::Reflection::SetBool);
    case Field::CPPTYPE_ENUM: {
      const pb::EnumValueDescriptor* value = field->enum_type()->FindValueByName(text);
      if (value != nullptr) reflection.SetEnum(&message, field, value);
      return value != nullptr;
    }
    default:
      reflection.SetString(&message, field, text);
      return true;
  }
}

}  // namespace

absl::StatusOr<Bindings> Bindings::From(const MessageType& request, const Strings& bind) {
  Bindings result(request);
  for (const auto& [path, key] : bind) {
    const std::string where = absl::StrCat("bind \"", path, "\"");
    if (key.empty()) return InvalidArgument(where, ": name a key of the context");
    auto fields = Resolve(&request.descriptor(), path);
    if (!fields.ok()) return Within(where, fields.status());
    for (const Binding& other : result.bindings_) {
      if (ShareOneof(*fields, other.fields)) {
        return InvalidArgument(where, ": it shares a oneof with \"", other.path, "\"");
      }
    }
    result.bindings_.push_back({path, key, *std::move(fields)});
  }
  std::ranges::sort(result.bindings_, {}, &Binding::path);
  return result;
}

absl::StatusOr<std::string> Bindings::Apply(std::string_view request,
                                            const Strings& context) const {
  if (bindings_.empty()) return std::string(request);
  const std::unique_ptr<pb::Message> root = type_.pool().New(type_.descriptor());
  if (!root->ParsePartialFromArray(request.data(), static_cast<int>(request.size()))) {
    return InvalidArgument("the arguments do not fit the request");
  }
  for (const Binding& binding : bindings_) {
    // To a proto3 service an empty value is no value, and may well mean "every tenant".
    const auto found = context.find(binding.key);
    if (found == context.end() || found->second.empty()) {
      return InvalidArgument("the run's context has no \"", binding.key, "\"");
    }
    pb::Message* message = root.get();
    for (const Field* field : std::span(binding.fields).first(binding.fields.size() - 1)) {
      message = message->GetReflection()->MutableMessage(message, field);
    }
    if (!Set(*message, binding.fields.back(), found->second)) {
      return InvalidArgument("\"", binding.key, "\" in the run's context is not a valid ",
                             binding.fields.back()->type_name());
    }
  }
  return root->SerializePartialAsString();
}

}  // namespace tenon::tools
