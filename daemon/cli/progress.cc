#include "daemon/cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "daemon/cli/console.h"
#include "providers/env/variable.h"
#include "runtime/base/text.h"

namespace tenon::cli {
namespace {

constexpr const char* kEraseLine = "\r\x1B[K";
constexpr const char* kDim = "\x1B[2m";
constexpr const char* kYellow = "\x1B[33m";
constexpr const char* kPlain = "\x1B[0m";

// The bytes that surely fit on a line: no character is wider than its UTF-8 is long.
size_t Width() {
  winsize size = {};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 10;
  return known ? size.ws_col - 1 : 79;
}

std::string OneLine(std::string_view text) {
  std::string line = Printable(text);
  std::ranges::replace_if(line, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  return line;
}

void Draw(const std::string& text) { std::fputs(text.c_str(), stderr); }

// What a step of the run was; empty if it is not worth a line.
std::string DescribeStep(const v1::RunEvent& event) {
  if (event.has_turn_started()) {
    return absl::StrCat("turn ", event.turn(), ": ", event.turn_started().provider(), " ",
                        event.turn_started().model());
  }
  if (event.has_tool_call()) {
    return absl::StrCat("  -> ", event.tool_call().name(), " ", event.tool_call().arguments_json());
  }
  if (event.tool_result().has_result_json()) {
    return absl::StrCat("  <- ", event.tool_result().name(), " ",
                        event.tool_result().result_json());
  }
  if (event.has_part())
    return absl::StrCat("  ", event.part().pointer(), " = ", event.part().value_json());
  if (event.text_delta().commentary()) return "  " + event.text_delta().text();
  return "";
}

// What went wrong without ending the run; empty if nothing did.
std::string DescribeSetback(const v1::RunEvent& event) {
  if (event.tool_result().has_error()) {
    return absl::StrCat("  <- ", event.tool_result().name(),
                        " failed: ", event.tool_result().error());
  }
  if (event.has_repair()) {
    const v1::StructuredOutputError& repair = event.repair();
    std::string why =
        repair.phase() == v1::OUTPUT_PHASE_TRUNCATED ? "it was cut short" : "it is not JSON";
    if (!repair.violations().empty()) why = Describe(repair.violations(0));
    return absl::StrCat("  repairing attempt ", repair.attempt(), " of ", repair.max_attempts(),
                        ": ", why);
  }
  if (event.has_transport_retry()) {
    const v1::TransportRetry& retry = event.transport_retry();
    const auto delay = std::chrono::round<std::chrono::milliseconds>(FromProto(retry.delay(), {}));
    return absl::StrCat("  retrying in ", tenon::Describe(delay), ": ", retry.reason());
  }
  if (event.has_mode_changed())
    return "  changing the output mode: " + event.mode_changed().reason();
  if (event.has_model_changed()) {
    return absl::StrCat("  falling back to ", event.model_changed().model(), ": ",
                        event.model_changed().reason());
  }
  if (event.has_guardrail()) {
    return absl::StrCat("  guardrail ", event.guardrail().guardrail(), ", ",
                        event.guardrail().action(), ": ", event.guardrail().reason());
  }
  return "";
}

std::string Summary(const v1::Usage& usage, Duration elapsed) {
  return absl::StrFormat(
      "done in %.1fs, %s%d tokens in, %d out", std::chrono::duration<double>(elapsed).count(),
      usage.incomplete() ? "at least " : "", usage.input_tokens(), usage.output_tokens());
}

}  // namespace

Progress::Progress()
    : start_(std::chrono::steady_clock::now()),
      redraws_(Variable("TERM") != "dumb"),
      colours_(redraws_ && Variable("NO_COLOR").empty()) {}

Progress::~Progress() { EraseLiveText(); }

void Progress::Show(const v1::RunEvent& event) {
  if (event.has_reasoning_delta()) return AddLiveText(event.reasoning_delta().text());
  if (event.has_text_delta() && !event.text_delta().commentary()) {
    return AddLiveText(event.text_delta().text());
  }
  EraseLiveText();
  AddSteps(event, "");
  if (event.has_response()) {
    AddLine(Summary(event.response().usage(), std::chrono::steady_clock::now() - start_));
  }
}

void Progress::AddSteps(const v1::RunEvent& event, const std::string& indent) {
  if (event.has_nested()) return AddSteps(event.nested().event(), indent + "    ");
  if (const std::string step = DescribeStep(event); !step.empty()) AddLine(indent + step);
  if (const std::string setback = DescribeSetback(event); !setback.empty())
    AddLine(indent + setback, true);
}

void Progress::AddLine(std::string_view text, bool warning) {
  // A warning may wrap, since its reason comes last.
  const size_t room = Width() * (warning ? 3 : 1);
  std::string line = OneLine(Head(text, room * 2));
  if (line.size() > room) line = absl::StrCat(Absl(Head(line, room - 3)), "...");
  Draw(colours_ ? absl::StrCat(warning ? kYellow : kDim, line, kPlain, "\n") : line + "\n");
}

void Progress::AddLiveText(std::string_view delta) {
  if (!redraws_) return;
  const size_t width = Width();
  live_ = std::string(Tail(live_ + OneLine(Tail(delta, width)), width));
  Draw(kEraseLine + live_);
}

void Progress::EraseLiveText() {
  if (!std::exchange(live_, "").empty()) Draw(kEraseLine);
}

std::string Describe(const v1::Violation& violation) {
  return absl::StrCat(violation.pointer(), violation.pointer().empty() ? "" : ": ",
                      violation.message());
}

}  // namespace tenon::cli
