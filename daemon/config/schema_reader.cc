#include <optional>
#include <vector>

#include "daemon/config/reader.h"
#include "daemon/config/reference.h"
#include "daemon/config/yaml_schema.h"
#include "daemon/system/descriptors.h"
#include "providers/yaml/parse.h"

namespace tenon::config {

void Reader::ReadSchema(const yaml::Node& node, const Place& place, ShapeOptions options,
                        v1::SchemaSource& source) {
  const std::optional<Reference> reference = Reference::From(node);
  if (!reference) {
    CompileSchema(node, place, options, source);
    return;
  }
  const absl::StatusOr<Reference::Content> content = reference->Load(folder_);
  if (!content.ok()) return report_.Add(place, content.status());
  absl::StatusOr<yaml::Node> root = yaml::Parse(content->bytes, content->name);
  if (!root.ok()) return report_.AddPositioned(place, root.status());
  const Place inside{place.path, place.label, root->mark};
  CompileSchema(*std::move(root), inside, options, source);
}

std::shared_ptr<const Shape> Reader::CompileSchema(yaml::Node node, const Place& place,
                                                   ShapeOptions options, v1::SchemaSource& source) {
  if (node.entries.size() == 1 && node.entries[0].key == "protobuf") {
    if (!ReadProtobufType(node.entries[0], place, *source.mutable_protobuf())) return nullptr;
  } else if (node.is_map() || node.kind == yaml::Node::Kind::kBool) {
    absl::StatusOr<std::string> json = SchemaToJson(node);
    if (!json.ok()) {
      report_.AddPositioned(place, json.status());
      return nullptr;
    }
    source.set_json(*std::move(json));
  } else {
    report_.Add(place,
                absl::StrCat("expected a schema such as {type: string}, found ", node.Describe(),
                             node.is_scalar() && !place.path.empty()
                                 ? "; to load one, write file:PATH or exec:COMMAND"
                                 : ""));
    return nullptr;
  }

  std::vector<schema::Problem> problems;
  absl::StatusOr<std::shared_ptr<const Shape>> shape = Shape::From(source, options, &problems);
  if (shape.ok()) return *std::move(shape);
  if (problems.empty()) report_.Add(place, shape.status());
  for (const schema::Problem& problem : problems) {
    const yaml::Mark mark =
        problem.pointer.empty() ? place.mark : yaml::Locate(node, problem.pointer);
    report_.Add({place.path, place.label + problem.pointer, mark}, problem.message);
  }
  return nullptr;
}

// The type's files are written beside its name, as a v1::ProtobufFiles.
bool Reader::ReadProtobufType(const yaml::Entry& entry, const Place& parent,
                              v1::ProtobufType& type) {
  const Place place = parent.Under(entry, entry.key);
  const yaml::Node* name = entry.value.Find("message");
  if (name == nullptr || !name->is_scalar()) {
    report_.Add(place,
                "expected {message: package.Type, proto: FILE}, or `descriptor_set` for `proto`");
    return false;
  }
  type.set_message(name->text);

  yaml::Node rest = entry.value;
  std::erase_if(rest.entries, [](const yaml::Entry& each) { return each.key == "message"; });
  v1::ProtobufFiles files;
  const size_t faults = report_.size();
  ReadMessage(rest, place, files);
  if (report_.size() != faults) return false;
  absl::StatusOr<std::string> descriptors = LoadDescriptorSet(files, folder_);
  if (!descriptors.ok()) {
    report_.Add(place, descriptors.status());
    return false;
  }
  type.set_descriptor_set(*std::move(descriptors));
  return true;
}

}  // namespace tenon::config
