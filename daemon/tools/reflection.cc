#include "daemon/tools/reflection.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/unknown_field_set.h>

#include <map>
#include <set>

#include "runtime/base/status.h"

namespace tenon::tools {
namespace {

namespace pb = google::protobuf;

// Both versions have the same messages. The few fields needed are read and written by number.
constexpr const char* kV1 = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
constexpr const char* kV1Alpha = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
constexpr int kFileByFilename = 3;
constexpr int kFileContainingSymbol = 4;
constexpr int kFileDescriptorResponse = 4;
constexpr int kFileDescriptorProto = 1;

// The string or message fields of one number.
std::vector<std::string> Fields(const std::string& message, int number) {
  pb::UnknownFieldSet fields;
  std::vector<std::string> found;
  if (!fields.ParseFromString(message)) return found;
  for (int i = 0; i < fields.field_count(); ++i) {
    const pb::UnknownField& field = fields.field(i);
    if (field.number() == number && field.type() == pb::UnknownField::TYPE_LENGTH_DELIMITED) {
      found.push_back(field.length_delimited());
    }
  }
  return found;
}

// The method streams both ways, but one question and one answer look just like a unary call.
class Reflection : public Operation {
 public:
  Reflection(Loop& loop, const GrpcServer& server, const std::vector<std::string>& services,
             Callback<absl::StatusOr<std::string>> done)
      : loop_(loop), server_(server), done_(std::move(done)) {
    for (const std::string& service : services) questions_.insert({kFileContainingSymbol, service});
    Ask();
  }

 private:
  using Question = std::pair<int, std::string>;

  void Ask() {
    pb::UnknownFieldSet request;
    request.AddLengthDelimited(questions_.begin()->first, questions_.begin()->second);
    std::string body;
    request.SerializeToString(&body);
    step_ = server_.Ask(loop_, method_, std::move(body),
                        [this](const GrpcServer::Answer& answer) { OnAnswer(answer); });
  }

  void OnAnswer(const GrpcServer::Answer& answer) {
    if (absl::IsUnimplemented(answer.status())) {
      if (std::exchange(method_, kV1Alpha) == kV1) return Ask();
      return Finish(InvalidArgument("it does not serve reflection: give its `types` in a file"));
    }
    // Some servers end the stream with NOT_FOUND, where others answer with an error.
    if (!answer.ok() && !absl::IsNotFound(answer.status())) return Finish(answer.status());
    const Question asked = questions_.extract(questions_.begin()).value();
    if (absl::Status status = Take(asked, answer.value_or("")); !status.ok()) return Finish(status);
    std::erase_if(questions_, [&](const Question& question) {
      return question.first == kFileByFilename && files_.contains(question.second);
    });
    if (!questions_.empty()) return Ask();
    pb::FileDescriptorSet set;
    for (auto& [name, file] : files_) *set.add_file() = std::move(file);
    Finish(set.SerializeAsString());
  }

  absl::Status Take(const Question& asked, const std::string& answer) {
    const std::vector<std::string> responses = Fields(answer, kFileDescriptorResponse);
    if (responses.empty() && asked.first == kFileContainingSymbol) {
      return InvalidArgument("it has no service \"", asked.second, "\"");
    }
    for (const std::string& response : responses) {
      for (const std::string& bytes : Fields(response, kFileDescriptorProto)) {
        pb::FileDescriptorProto file;
        if (!file.ParseFromString(bytes)) return InvalidArgument("its reflection is malformed");
        for (const std::string& name : file.dependency()) {
          const bool built_in = name.starts_with("google/protobuf/") &&
                                pb::DescriptorPool::generated_pool()->FindFileByName(name);
          if (!built_in) questions_.insert({kFileByFilename, name});
        }
        const std::string name = file.name();
        files_[name] = std::move(file);
      }
    }
    // Servers often lack an import that holds only options, and an empty file does as well.
    if (asked.first == kFileByFilename) files_[asked.second].set_name(asked.second);
    return absl::OkStatus();
  }

  void Finish(absl::StatusOr<std::string> result) {
    std::exchange(done_, nullptr)(std::move(result));
  }

  Loop& loop_;
  const GrpcServer& server_;
  Callback<absl::StatusOr<std::string>> done_;
  const char* method_ = kV1;
  std::set<Question> questions_;
  std::map<std::string, pb::FileDescriptorProto> files_;
  Pending step_;
};

}  // namespace

Pending Reflect(Loop& loop, const GrpcServer& server, const std::vector<std::string>& services,
                Callback<absl::StatusOr<std::string>> done) {
  return std::make_unique<Reflection>(loop, server, services, std::move(done));
}

}  // namespace tenon::tools
