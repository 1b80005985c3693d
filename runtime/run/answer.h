#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/shape/shape.h"
#include "tenon/v1/error.pb.h"

namespace tenon {

// Why an answer was turned down.
struct Rejection {
  v1::OutputPhase phase = v1::OUTPUT_PHASE_UNSPECIFIED;
  std::vector<schema::Violation> violations;
};

using AnswerOrRejection = std::variant<Reading, Rejection>;

// A rejection that concerns the whole answer.
Rejection RejectWhole(v1::OutputPhase phase, std::string keyword, std::string message);

// Reads a model's text as one JSON value, bare or in the wrapping that AnswerText removes.
AnswerOrRejection ReadAnswer(std::string_view text, const WireSchema& wire);

// Reads the calls of the answer's tool in a reply. Several count only if they agree.
AnswerOrRejection ReadAnswerCalls(const v1::Message& reply, const WireSchema& wire);

// The rejection as a caller may see it.
v1::StructuredOutputError Report(const Rejection& rejection, uint32_t attempt,
                                 uint32_t max_attempts);

// One sentence for a person.
std::string Describe(const v1::StructuredOutputError& error);

}  // namespace tenon
