#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "daemon/tools/definition.h"
#include "daemon/tools/process.h"
#include "daemon/tools/sources.h"
#include "daemon/tools/transports.h"
#include "providers/io/loop.h"
#include "providers/yaml/file.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/shape/shape.h"

namespace tenon::tools {
namespace {

Program ForCall(Program program, const ToolInvocation& call) {
  program.Set("TENON_CONTEXT", ContextJson(call));
  program.Set("TENON_TOOL", call.tool.name);
  program.Set("TENON_IDEMPOTENCY_KEY", call.idempotency_key);
  for (const char* key : kTraceKeys) {
    const auto found = call.metadata.find(key);
    if (found != call.metadata.end()) program.Set(absl::AsciiStrToUpper(key), found->second);
  }
  return program;
}

class Execution : public Operation, Process::Listener {
 public:
  Execution(Loop& loop, const Program& program, const ToolInvocation& call,
            Callback<v1::ToolResult> done)
      : limit_(ReadLimit(call.tool.max_result_bytes)),
        done_(std::move(done)),
        process_(new Process(loop, ForCall(program, call), *this)) {
    process_->Write(absl::StrCat(Absl(call.arguments_json), "\n"));
    process_->CloseInput();
  }

 private:
  void OnOutput(std::string_view bytes) override {
    if (output_.size() + bytes.size() > limit_) {
      return Finish(ErrorResult(
          absl::StrCat("the program was stopped after it wrote more than ", limit_, " bytes")));
    }
    output_.append(bytes);
  }

  void OnExit(absl::Status status) override {
    if (!status.ok()) {
      const char* subject = absl::IsAborted(status) ? "the program " : "";
      return Finish(ErrorResult(absl::StrCat(subject, status.message())));
    }
    absl::string_view text = Absl(WithoutByteOrderMark(output_));
    if (absl::ConsumeSuffix(&text, "\n")) absl::ConsumeSuffix(&text, "\r");
    v1::ToolResult result;
    result.set_result_json(TextAsJson(Std(text)));
    Finish(std::move(result));
  }

  void Finish(v1::ToolResult result) {
    process_.reset();
    std::exchange(done_, nullptr)(std::move(result));
  }

  size_t limit_;
  Callback<v1::ToolResult> done_;
  std::string output_;
  std::unique_ptr<Process> process_;
};

class ExecSource : public ToolSource {
 public:
  ExecSource(Program program, ToolDefinition tool)
      : program_(std::move(program)), tools_(std::make_shared<ToolList>(1, std::move(tool))) {}

  std::shared_ptr<const ToolList> Known() const override { return tools_; }

  Pending Discover(Loop& loop,
                   Callback<absl::StatusOr<std::shared_ptr<const ToolList>>> done) override {
    return loop.Soon([this, done = std::move(done)]() mutable { done(tools_); });
  }

  Pending Call(Loop& loop, const ToolInvocation& call, Callback<v1::ToolResult> done) override {
    return std::make_unique<Execution>(loop, program_, call, std::move(done));
  }

 private:
  const Program program_;
  const std::shared_ptr<const ToolList> tools_;
};

}  // namespace

MadeSource MakeExecSource(const v1::ToolSource& config, const std::filesystem::path& base) {
  if (config.name().empty()) return InvalidArgument("an `exec` tool needs a `name`");
  TENON_ASSIGN_OR_RETURN(Program program, Program::From(config.exec(), config, base));
  v1::Tool declared;
  declared.set_name(config.name());
  declared.set_description(config.description());
  TENON_ASSIGN_OR_RETURN(ToolDefinition tool, DefineTool(declared));
  if (config.has_input_schema()) {
    auto input = Shape::From(config.input_schema());
    if (!input.ok()) return Within("input_schema", input.status());
    tool.input = *std::move(input);
  }
  TENON_RETURN_IF_ERROR(ApplySettings(config, tool));
  return std::make_shared<ExecSource>(std::move(program), std::move(tool));
}

}  // namespace tenon::tools
