#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "tenon/v1/state.pb.h"

namespace tenon {

using Messages = google::protobuf::RepeatedPtrField<v1::Message>;

v1::Message TextMessage(v1::Role role, std::string text);

// A message's text parts, or its reasoning parts, joined.
std::string TextOf(const v1::Message& message);
std::string ReasoningOf(const v1::Message& message);

absl::Status CheckMedia(const v1::Media& media);

// Whether a caller's messages make a conversation that every provider accepts and that a model can
// reply to. InvalidArgument names the first message that does not.
absl::Status CheckMessages(const Messages& messages);

// The history from position `from` on, as it may be stored or shown: without failed or early
// answers, and without the messages that only steered the run. Signatures are bound to all that
// came before them, so what follows such a gap loses its provider data.
Messages Export(const v1::RunState& state, int from, std::string_view answer_tool);

// Leaves out the reasoning and the commentary, which no output guardrail has seen.
void RemoveUnguardedText(Messages& messages, bool ends_in_answer);

void RemoveProviderData(v1::Message& message);

void AddUsage(const v1::Usage& more, v1::Usage& total);

}  // namespace tenon
