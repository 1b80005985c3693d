#include "runtime/run/answer.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "runtime/json/document.h"
#include "runtime/stream/answer_text.h"

namespace tenon {

Rejection RejectWhole(v1::OutputPhase phase, std::string keyword, std::string message) {
  return {phase, {{.keyword = std::move(keyword), .message = std::move(message)}}};
}

AnswerOrRejection ReadAnswer(std::string_view text, const WireSchema& wire) {
  json::Document document;
  absl::Status parsed = document.Parse(text);
  if (!parsed.ok()) parsed = document.Parse(AnswerText(text));
  if (!parsed.ok()) {
    return RejectWhole(v1::OUTPUT_PHASE_PARSE, "json", std::string(parsed.message()));
  }
  Reading reading = wire.Read(document.root());
  if (reading.ok()) return reading;
  return Rejection{v1::OUTPUT_PHASE_SCHEMA, std::move(reading.violations)};
}

AnswerOrRejection ReadAnswerCalls(const v1::Message& reply, const WireSchema& wire) {
  std::optional<Reading> agreed;
  for (const v1::Part& part : reply.parts()) {
    if (!part.has_tool_call()) continue;
    AnswerOrRejection result = ReadAnswer(part.tool_call().arguments_json(), wire);
    Reading* reading = std::get_if<Reading>(&result);
    if (reading == nullptr) return result;
    if (agreed && agreed->json != reading->json) {
      return RejectWhole(v1::OUTPUT_PHASE_PARSE, "json", "expected one answer, not several");
    }
    agreed = std::move(*reading);
  }
  return std::move(agreed).value();
}

v1::StructuredOutputError Report(const Rejection& rejection, uint32_t attempt,
                                 uint32_t max_attempts) {
  v1::StructuredOutputError error;
  error.set_phase(rejection.phase);
  error.set_attempt(attempt);
  error.set_max_attempts(max_attempts);
  for (const schema::Violation& violation : rejection.violations) {
    v1::Violation& out = *error.add_violations();
    out.set_pointer(violation.masked_pointer);
    out.set_keyword(violation.keyword);
    out.set_message(violation.message);
  }
  return error;
}

std::string Describe(const v1::StructuredOutputError& error) {
  std::string text;
  switch (error.phase()) {
    case v1::OUTPUT_PHASE_PARSE:
      text = "the answer is not one JSON value";
      break;
    case v1::OUTPUT_PHASE_TRUNCATED:
      text = "the reply was cut off before its end";
      break;
    case v1::OUTPUT_PHASE_GUARDRAIL:
      text = "a guardrail turned the answer down";
      break;
    default:
      text = "the answer does not fit the schema";
  }
  absl::StrAppend(&text, " (attempt ", error.attempt(), " of ", error.max_attempts(), ")");
  if (error.violations().empty()) return text;
  const v1::Violation& first = error.violations(0);
  absl::StrAppend(&text, ": ", first.pointer(), first.pointer().empty() ? "" : ": ",
                  first.message());
  if (error.violations_size() > 1) {
    absl::StrAppend(&text, ", and ", error.violations_size() - 1, " more");
  }
  return text;
}

}  // namespace tenon
