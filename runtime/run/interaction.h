#pragma once

#include "absl/status/status.h"
#include "runtime/run/toolbox.h"
#include "tenon/v1/outcome.pb.h"
#include "tenon/v1/state.pb.h"

namespace tenon {

using Decisions = google::protobuf::RepeatedPtrField<v1::Decision>;

// The `ask_user` tool, with which a model puts a question to a person.
ToolGroup QuestionTools();

// What a paused run waits for.
v1::Interaction InteractionOf(const v1::Progress& progress);

// The decision that settles a call; null if none does.
const v1::Decision* DecisionFor(const v1::OpenCall& open, const Decisions& decisions);

// Whether a paused run can take these decisions. InvalidArgument if they do not match what it
// waits for; FailedPrecondition if a tool that they approve has changed since the pause.
absl::Status CheckDecisions(const v1::Progress& progress, const Toolbox& toolbox,
                            const Decisions& decisions);

}  // namespace tenon
