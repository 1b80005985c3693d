#include "daemon/cli/run_printer.h"

#include <unistd.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "daemon/cli/console.h"
#include "google/protobuf/util/json_util.h"

namespace tenon::cli {
namespace {

bool PrintJson(const google::protobuf::Message& message) {
  std::string line;
  const auto written = google::protobuf::util::MessageToJsonString(message, &line);
  if (!written.ok()) Fail(Exit::kFailed, written.ToString());
  return written.ok() && Print(line + "\n");
}

// The type of a protobuf answer is unknown here, so it has no JSON form. `output_json` is the same
// value.
void DropProtobufOutput(v1::RunEvent& event) {
  if (event.has_response()) event.mutable_response()->clear_output();
  if (event.has_nested()) DropProtobufOutput(*event.mutable_nested()->mutable_event());
}

bool PrintAnswer(const v1::Response& response) {
  const std::string& answer =
      response.output_json().empty() ? response.text() : response.output_json();
  return Print(answer.ends_with('\n') ? answer : answer + "\n");
}

Exit SayError(const v1::RunError& error) {
  const std::string kind =
      absl::AsciiStrToLower(absl::StripPrefix(v1::ErrorKind_Name(error.kind()), "ERROR_KIND_"));
  std::string text = absl::StrCat(kind, ": ", error.message());
  for (const v1::Violation& violation : error.structured_output().violations()) {
    absl::StrAppend(&text, "\n  ", Describe(violation));
  }
  if (!error.refusal().text().empty()) absl::StrAppend(&text, "\n  ", error.refusal().text());
  const bool misuse =
      error.kind() == v1::ERROR_KIND_INVALID_REQUEST || error.kind() == v1::ERROR_KIND_NOT_FOUND;
  return Fail(misuse ? Exit::kUsage : Exit::kFailed, text);
}

}  // namespace

RunPrinter::RunPrinter(bool print_events) : print_events_(print_events) {
  // Events on the same terminal are progress enough.
  if (isatty(STDERR_FILENO) != 0 && !(print_events && isatty(STDOUT_FILENO) != 0))
    progress_.emplace();
}

bool RunPrinter::Show(v1::RunEvent event) {
  if (output_failed_) return false;
  if (progress_) progress_->Show(event);
  DropProtobufOutput(event);
  output_failed_ = (print_events_ && !PrintJson(event)) || !ShowOutcome(event);
  if (output_failed_) {
    progress_.reset();
    exit_ = Exit::kFailed;
  }
  return !output_failed_;
}

bool RunPrinter::ShowOutcome(const v1::RunEvent& event) {
  if (event.has_response()) {
    exit_ = Exit::kOk;
    return print_events_ || PrintAnswer(event.response());
  }
  if (event.has_interaction()) {
    exit_ = Fail(Exit::kInteraction, "the run is waiting for a person");
    return print_events_ || PrintJson(event.interaction());
  }
  if (event.has_blocked()) {
    exit_ =
        Fail(Exit::kBlocked, absl::StrCat("blocked by the guardrail ", event.blocked().guardrail(),
                                          ": ", event.blocked().reason()));
  }
  if (event.has_error()) exit_ = SayError(event.error());
  return true;
}

}  // namespace tenon::cli
