#include "runtime/run/repair.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"
#include "runtime/json/document.h"

namespace tenon {
namespace {

// The model's attempt: the arguments of its calls if it made any, else its text.
std::string FailedOutput(const v1::Message& failed) {
  std::string output;
  for (const v1::Part& part : failed.parts()) output += part.tool_call().arguments_json();
  return output.empty() ? TextOf(failed) : output;
}

// Whether a reply is calls that fit the preview and that every provider accepts back.
bool CanReplayCalls(const v1::Message& failed) {
  json::Document arguments;
  size_t calls = 0;
  size_t size = 0;
  for (const v1::Part& part : failed.parts()) {
    size += part.text().size() + part.tool_call().arguments_json().size();
    if (size > kPreviewBytes) return false;
    if (!part.has_tool_call()) continue;
    ++calls;
    if (!arguments.Parse(part.tool_call().arguments_json()).ok()) return false;
    if (!arguments.root().is_object()) return false;
  }
  return calls > 0;
}

v1::Message RefuseCalls(const v1::Message& failed, const std::string& complaint) {
  v1::Message results;
  results.set_role(v1::ROLE_TOOL);
  for (const v1::Part& part : failed.parts()) {
    if (!part.has_tool_call()) continue;
    v1::ToolResult& result = *results.add_parts()->mutable_tool_result();
    result.set_call_id(part.tool_call().id());
    result.set_name(part.tool_call().name());
    result.set_error(results.parts_size() == 1 ? complaint : "This answer was rejected too.");
  }
  return results;
}

}  // namespace

std::string Preview(std::string_view text) {
  constexpr std::string_view kGap = "\n[... part of the answer is left out here ...]\n";
  constexpr size_t kEach = (kPreviewBytes - kGap.size()) / 2;
  if (text.size() <= kPreviewBytes) return std::string(text);
  return absl::StrCat(Absl(Head(text, kEach)), Absl(kGap), Absl(Tail(text, kEach)));
}

std::string ListViolations(std::span<const schema::Violation> violations) {
  constexpr size_t kLongestPointer = 512;
  std::string list;
  for (const schema::Violation& violation : violations) {
    const std::string_view place = Head(violation.pointer, kLongestPointer);
    absl::StrAppend(&list, "- ", place.empty() ? "(root)" : Absl(place), ": ", violation.message,
                    "\n");
  }
  return list;
}

Messages Correction(const v1::Message& failed, const Rejection& rejection, std::string_view how) {
  Messages messages;
  if (rejection.phase == v1::OUTPUT_PHASE_TRUNCATED) {
    messages.Add(TextMessage(
        v1::ROLE_USER,
        absl::StrCat("Your last reply was cut off because it was too long, and was discarded. "
                     "Answer again ",
                     Absl(how), ", and make it shorter, so that it is complete.")));
    return messages;
  }

  const std::string complaint =
      absl::StrCat("Your answer was rejected:\n", ListViolations(rejection.violations),
                   "Answer again ", Absl(how), ", with these problems corrected.");
  if (CanReplayCalls(failed)) {
    *messages.Add() = failed;
    messages.Add(RefuseCalls(failed, complaint));
    return messages;
  }
  if (std::string preview = Preview(FailedOutput(failed));
      !absl::StripAsciiWhitespace(preview).empty()) {
    messages.Add(TextMessage(v1::ROLE_ASSISTANT, std::move(preview)));
  }
  messages.Add(TextMessage(v1::ROLE_USER, complaint));
  return messages;
}

}  // namespace tenon
