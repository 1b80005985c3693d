#include "runtime/run/calls.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"
#include "runtime/json/document.h"
#include "runtime/json/writer.h"
#include "runtime/run/repair.h"

namespace tenon {
namespace {

v1::ToolResult Error(std::string text) {
  v1::ToolResult result;
  result.set_error(std::move(text));
  return result;
}

std::string UnknownTool(const Toolbox& toolbox, const std::string& name) {
  std::vector<std::string_view> names;
  for (const Toolbox::Tool& tool : toolbox.tools()) names.push_back(tool.wire_name);
  return absl::StrCat("Unknown tool \"", name, "\"", DidYouMean(name, names),
                      ". Call only the tools that you were given.");
}

v1::CallState FirstState(const Toolbox::Tool& tool) {
  if (tool.question) return v1::CALL_STATE_NEEDS_ANSWER;
  return tool.definition->needs_approval ? v1::CALL_STATE_NEEDS_APPROVAL : v1::CALL_STATE_QUEUED;
}

}  // namespace

void NameCall(const Toolbox& toolbox, std::string id, v1::ToolCall& call) {
  constexpr size_t kLongestName = 256;
  call.set_id(std::move(id));
  const Toolbox::Tool* tool = toolbox.Find(call.name());
  call.set_name(tool ? tool->name : std::string(Head(call.name(), kLongestName)));
  if (call.name().empty()) call.set_name("unnamed");
  const absl::string_view arguments = absl::StripAsciiWhitespace(call.arguments_json());
  if (arguments.empty() || arguments == "null") call.set_arguments_json("{}");
}

v1::OpenCall OpenCallFor(const Plan& plan, const Setup& setup, v1::ToolCall& call) {
  v1::OpenCall open;
  open.mutable_call()->set_id(call.id());
  open.mutable_call()->set_name(call.name());

  json::Document arguments;
  const absl::Status parsed = arguments.Parse(call.arguments_json());
  if (!arguments.root().is_object()) {
    call.set_arguments_json(
        absl::StrCat("{\"invalid_arguments\":", json::Quote(Preview(call.arguments_json())), "}"));
  }

  const Toolbox::Tool* tool = plan.toolbox().Find(call.name());
  if (setup.mode == v1::OUTPUT_MODE_TOOL && call.name() == plan.answer_tool()) {
    Settle(open,
           "This answer was rejected, because it came before the results of your other calls. "
           "Read them, then answer again.");
  } else if (tool == nullptr) {
    Settle(open, UnknownTool(plan.toolbox(), call.name()));
  } else if (!arguments.root().is_object()) {
    Settle(open, absl::StrCat("The tool did not run: its arguments must be one JSON object",
                              parsed.ok() ? "." : "; ", parsed.message()));
  } else if (Reading reading =
                 setup.arguments[tool - plan.toolbox().tools().data()]->Read(arguments.root());
             !reading.ok()) {
    Settle(open, absl::StrCat("The tool did not run, because its arguments are invalid:\n",
                              ListViolations(reading.violations)));
  } else {
    open.mutable_call()->set_arguments_json(std::move(reading.json));
    open.set_arguments_protobuf(std::move(reading.protobuf));
    open.set_tool_fingerprint(tool->fingerprint);
    open.set_state(FirstState(*tool));
  }
  return open;
}

void Settle(v1::OpenCall& open, v1::ToolResult result) {
  result.set_call_id(open.call().id());
  result.set_name(open.call().name());
  *open.mutable_result() = std::move(result);
  open.set_state(v1::CALL_STATE_DONE);
}

void Settle(v1::OpenCall& open, std::string error) { Settle(open, Error(std::move(error))); }

v1::ToolResult CheckResult(const ToolDefinition& tool, v1::ToolResult result) {
  size_t media_size = 0;
  for (const v1::Media& media : result.media()) {
    if (const absl::Status status = CheckMedia(media); !status.ok()) {
      return Error(absl::StrCat("The tool ran, but ", status.message(), "."));
    }
    media_size += media.data().size();
  }
  const size_t size = media_size + result.result_json().size();
  const bool oversize = size > tool.max_result_bytes;
  if (oversize && (!tool.cut_oversize || media_size > tool.max_result_bytes)) {
    return Error(absl::StrCat("The tool ran, but its result of ", size,
                              " bytes is over the limit of ", tool.max_result_bytes,
                              ". Ask it for less."));
  }
  if (result.has_error()) {
    result.set_error(result.error().empty() ? "The tool failed." : Preview(result.error()));
    return result;
  }

  if (result.result_json().empty()) result.set_result_json("null");
  json::Document value;
  if (const absl::Status parsed = value.Parse(result.result_json()); !parsed.ok()) {
    return Error(absl::StrCat("The tool ran, but its result is not JSON: ", parsed.message()));
  }
  if (tool.result) {
    if (const auto violations = tool.result->Validate(value.root()); !violations.empty()) {
      return Error(absl::StrCat("The tool ran, but its result does not fit its schema:\n",
                                ListViolations(violations)));
    }
  }
  if (oversize) {
    const std::string_view whole =
        value.root().is_string() ? value.root().string() : result.result_json();
    const std::string_view kept = Head(whole, tool.max_result_bytes - media_size);
    result.set_result_json(
        json::Quote(absl::StrCat(Absl(kept), "\n[cut: the last ", whole.size() - kept.size(),
                                 " of ", whole.size(), " bytes are left out]")));
  }
  return result;
}

}  // namespace tenon
