#include "daemon/system/descriptors.h"

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/compiler/importer.h"
#include "google/protobuf/descriptor.pb.h"
#include "providers/yaml/file.h"
#include "runtime/base/status.h"

namespace tenon {
namespace {

namespace fs = std::filesystem;
namespace pb = google::protobuf;

constexpr size_t kMaxDescriptorSetBytes = size_t{64} << 20;

class Errors : public pb::compiler::MultiFileErrorCollector {
 public:
  void AddError(const std::string& file, int line, int column,
                const std::string& message) override {
    if (first.size() == 5) return;
    const std::string place = line < 0 ? "" : absl::StrCat(":", line + 1, ":", column + 1);
    first.push_back(absl::StrCat(file, place, ": ", message));
  }

  std::vector<std::string> first;
};

// The well-known types, which libprotobuf holds.
class WellKnownTypes : public pb::DescriptorPoolDatabase {
 public:
  WellKnownTypes() : DescriptorPoolDatabase(*pb::DescriptorPool::generated_pool()) {}

  bool FindFileByName(const std::string& name, pb::FileDescriptorProto* file) override {
    return name.starts_with("google/protobuf/") &&
           DescriptorPoolDatabase::FindFileByName(name, file);
  }
};

void AddWithImports(const pb::FileDescriptor& file,
                    absl::flat_hash_set<const pb::FileDescriptor*>& added,
                    pb::FileDescriptorSet& set) {
  if (!added.insert(&file).second) return;
  for (int i = 0; i < file.dependency_count(); ++i) AddWithImports(*file.dependency(i), added, set);
  pb::FileDescriptorProto* proto = set.add_file();
  file.CopyTo(proto);
  file.CopyJsonNameTo(proto);
  file.CopySourceCodeInfoTo(proto);
}

absl::StatusOr<std::string> Compile(const v1::ProtobufFiles& files, const fs::path& base) {
  std::error_code ignored;
  const auto resolve = [&](const fs::path& path) {
    return fs::absolute(base / path, ignored).lexically_normal();
  };
  const fs::path path = resolve(files.proto());
  TENON_RETURN_IF_ERROR(ReadFile(path).status());

  // The file is known by its path below the first root that holds it, as other files import it.
  std::vector<fs::path> roots;
  for (const std::string& root : files.import_paths()) roots.push_back(resolve(root));
  roots.push_back(path.parent_path());
  pb::compiler::DiskSourceTree tree;
  std::string name;
  for (const fs::path& root : roots) {
    const fs::path relative = path.lexically_relative(root);
    if (name.empty() && !relative.empty() && *relative.begin() != "..") {
      name = relative.string();
    }
  }
  tree.MapPath(name, path.string());
  for (const fs::path& root : roots) tree.MapPath("", root.string());

  Errors errors;
  WellKnownTypes well_known;
  pb::compiler::SourceTreeDescriptorDatabase database(&tree, &well_known);
  database.RecordErrorsTo(&errors);
  const pb::DescriptorPool pool(&database, database.GetValidationErrorCollector());
  const pb::FileDescriptor* file = pool.FindFileByName(name);
  if (file == nullptr) {
    return InvalidArgument("cannot compile ", files.proto(), ": ",
                           absl::StrJoin(errors.first, " "));
  }
  pb::FileDescriptorSet set;
  absl::flat_hash_set<const pb::FileDescriptor*> added;
  AddWithImports(*file, added, set);
  return set.SerializeAsString();
}

}  // namespace

absl::StatusOr<std::string> LoadDescriptorSet(const v1::ProtobufFiles& files,
                                              const fs::path& base) {
  if (files.has_proto()) return Compile(files, base);
  if (!files.has_descriptor_set()) return InvalidArgument("set `proto` or `descriptor_set`");
  TENON_ASSIGN_OR_RETURN(std::string bytes,
                         ReadFile(base / files.descriptor_set(), kMaxDescriptorSetBytes));
  if (pb::FileDescriptorSet set; !set.ParseFromString(bytes) || set.file().empty()) {
    return InvalidArgument(files.descriptor_set(),
                           " is not a descriptor set; make one with protoc ",
                           "--include_imports --include_source_info --descriptor_set_out=FILE");
  }
  return bytes;
}

}  // namespace tenon
