#include <unistd.h>

#include <filesystem>

#include "daemon/cli/call.h"
#include "daemon/cli/commands.h"
#include "daemon/cli/console.h"
#include "providers/yaml/file.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon::cli {
namespace {

constexpr size_t kMaxInputBytes = size_t{32} << 20;

// By the file's signature, since providers refuse a type that its name has wrong.
const char* MediaTypeOf(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG\r\n\x1A\n")) return "image/png";
  if (bytes.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
  if (bytes.starts_with("GIF87a") || bytes.starts_with("GIF89a")) return "image/gif";
  if (bytes.starts_with("RIFF") && bytes.size() > 8 && bytes.substr(8).starts_with("WEBP"))
    return "image/webp";
  if (bytes.starts_with("%PDF-")) return "application/pdf";
  return nullptr;
}

absl::Status Attach(const std::filesystem::path& file, v1::Media& media) {
  TENON_ASSIGN_OR_RETURN(*media.mutable_data(), ReadFile(file, kMaxInputBytes));
  const char* type = MediaTypeOf(media.data());
  if (type == nullptr) {
    return InvalidArgument("cannot attach ", file.string(),
                           ": it is not a PNG, JPEG, GIF, WebP or PDF ",
                           "file; send text as the prompt, with -p -");
  }
  media.set_media_type(type);
  media.set_filename(ToUtf8(file.filename().string()));
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadPrompt(const std::string& argument) {
  absl::StatusOr<std::string> bytes =
      argument == "-" ? ReadToEnd(STDIN_FILENO, kMaxInputBytes) : argument;
  if (!bytes.ok()) return Within("cannot read the prompt", bytes.status());
  if (!IsUtf8(*bytes)) return InvalidArgument("the prompt is not UTF-8 text");
  return std::string(WithoutByteOrderMark(*bytes));
}

absl::Status AddContext(const std::string& pair, v1::RunRequest& request) {
  const size_t equals = pair.find('=');
  if (equals == 0 || equals == std::string::npos || !IsUtf8(pair)) {
    return InvalidArgument("--context takes KEY=VALUE, in UTF-8");
  }
  const std::string key = pair.substr(0, equals);
  if (request.mutable_context()->insert({key, pair.substr(equals + 1)}).second)
    return absl::OkStatus();
  return InvalidArgument("--context sets ", key, " twice");
}

absl::StatusOr<v1::RunRequest> MakeRequest(const RunArguments& arguments) {
  v1::RunRequest request;
  if (!arguments.agent.empty()) request.set_agent_id(ToUtf8(arguments.agent));
  request.set_session_id(ToUtf8(arguments.session));
  request.set_request_id(ToUtf8(arguments.request_id));
  request.set_stream_parts(arguments.stream_parts);
  for (const std::string& pair : arguments.context)
    TENON_RETURN_IF_ERROR(AddContext(pair, request));
  for (const std::string& file : arguments.attachments) {
    TENON_RETURN_IF_ERROR(Attach(file, *request.add_attachments()));
  }
  TENON_ASSIGN_OR_RETURN(*request.mutable_prompt(), ReadPrompt(arguments.prompt));
  return request;
}

}  // namespace

Exit Run(const RunArguments& arguments) {
  absl::StatusOr<v1::RunRequest> request = MakeRequest(arguments);
  if (!request.ok()) return Fail(Exit::kUsage, request.status());
  return Call(arguments.call, *std::move(request));
}

Exit Resume(const ResumeArguments& arguments) {
  v1::RunRequest request;
  for (const std::string& pair : arguments.context) {
    if (const absl::Status added = AddContext(pair, request); !added.ok())
      return Fail(Exit::kUsage, added);
  }
  request.mutable_resume()->set_interaction_id(ToUtf8(arguments.interaction));
  v1::Decision& decision = *request.mutable_resume()->add_decisions();
  decision.set_call_id(ToUtf8(arguments.call_id));
  if (arguments.approve) decision.set_approve(true);
  if (arguments.deny) decision.set_deny(ToUtf8(*arguments.deny));
  if (arguments.answer) decision.set_answer_json(ToUtf8(*arguments.answer));
  return Call(arguments.call, std::move(request));
}

}  // namespace tenon::cli
