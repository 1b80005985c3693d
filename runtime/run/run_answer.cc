// What becomes of a whole reply: tool calls, a repair, or the answer.

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"
#include "runtime/run/calls.h"
#include "runtime/run/repair.h"
#include "runtime/run/run.h"

namespace tenon {
namespace {

bool HasProviderData(const v1::Message& message) {
  return std::ranges::any_of(message.parts(), &v1::Part::has_provider_data);
}

// Unique beyond the run, since a conversation spans many.
std::string NextCallId(v1::Progress& progress) {
  constexpr size_t kRunDigits = 12;
  progress.set_call_ids(progress.call_ids() + 1);
  return absl::StrCat("call_", Absl(Tail(progress.run_id(), kRunDigits)), "_", progress.call_ids());
}

}  // namespace

void Run::On(ModelReply reply) {
  if (phase_ != Phase::kModel) return;
  EndRequest(reply.usage);
  failed_tries_ = 0;
  step_.checkpoint = true;
  reply.message.set_role(v1::ROLE_ASSISTANT);

  if (reply.stop == StopReason::kRefusal) {
    Withdraw();
    v1::RefusalError& refusal =
        *Fail(v1::ERROR_KIND_REFUSAL,
              absl::StrCat("the model refused, or its reply was withheld (", reply.raw_stop, ")"))
             .mutable_refusal();
    refusal.set_reason(reply.raw_stop);
    if (!plan_->guards_output()) refusal.set_text(reply.explanation);
    return;
  }
  if (reply.stop == StopReason::kTruncated) {
    return Reject(reply.message, {v1::OUTPUT_PHASE_TRUNCATED});
  }
  if (reply.stop == StopReason::kMalformedCall) {
    Withdraw();
    progress_.clear_correction();
    AddScratch(TextMessage(v1::ROLE_USER, absl::StrCat("Your tool call was malformed; try again. ",
                                                       Preview(reply.explanation))));
    progress_.set_turn_open(false);
    return Continue();
  }

  int calls = 0;
  int answer_calls = 0;
  for (v1::Part& part : *reply.message.mutable_parts()) {
    if (!part.has_tool_call()) continue;
    NameCall(plan_->toolbox(), NextCallId(progress_), *part.mutable_tool_call());
    ++calls;
    answer_calls +=
        setup_->mode == v1::OUTPUT_MODE_TOOL && part.tool_call().name() == plan_->answer_tool();
  }

  if (calls > answer_calls) {
    OpenCalls(std::move(reply.message));
  } else if (reply.stop == StopReason::kPaused && calls == 0) {
    ShowHeld(reply.message, true);
    Keep(std::move(reply.message));
    Continue();
  } else if (Drafting()) {
    // The draft was written without the schema, so it is neither shown nor kept.
    progress_.clear_correction();
    AddScratch(std::move(reply.message));
    AskForAnswer();
    SendRequest();
  } else {
    Judge(std::move(reply.message), calls > 0);
  }
}

// Ends the turn with this reply in the history.
void Run::Keep(v1::Message reply) {
  // A signature is bound to all that the model had read, so the correction must stay before it.
  if (HasProviderData(reply)) {
    for (v1::Message& message : *progress_.mutable_correction()) AddScratch(std::move(message));
  }
  progress_.clear_correction();
  state_.mutable_history()->Add(std::move(reply));
  progress_.set_turn_open(false);
}

// Sends what was held back of a reply that has now been accepted.
void Run::ShowHeld(const v1::Message& reply, bool commentary) {
  if (commentary && plan_->output() != nullptr) Withdraw();
  if (LiveText() || plan_->guards_output()) return;
  if (std::string reasoning = ReasoningOf(reply); !reasoning.empty()) {
    Emit().mutable_reasoning_delta()->set_text(std::move(reasoning));
  }
  if (!commentary) return;
  if (std::string text = TextOf(reply); !absl::StripAsciiWhitespace(text).empty()) {
    v1::TextDelta& delta = *Emit().mutable_text_delta();
    delta.set_text(std::move(text));
    delta.set_commentary(true);
  }
}

void Run::Judge(v1::Message reply, bool by_call) {
  AnswerOrRejection result;
  if (plan_->output() == nullptr) {
    result = Reading{.json = TextOf(reply)};
  } else {
    result = by_call ? ReadAnswerCalls(reply, *setup_->answer)
                     : ReadAnswer(TextOf(reply), *setup_->answer);
  }
  if (const Rejection* rejection = std::get_if<Rejection>(&result))
    return Reject(reply, *rejection);
  answer_ = {std::get<Reading>(std::move(result)), std::move(reply), !by_call};
  cursor_ = {};
  GuardOutput();
}

void Run::Reject(const v1::Message& reply, const Rejection& rejection) {
  v1::StructuredOutputError report = Report(rejection, progress_.attempt(), agent().max_attempts);
  const bool plain_cut =
      plan_->output() == nullptr && rejection.phase == v1::OUTPUT_PHASE_TRUNCATED;
  const bool spent = progress_.attempt() >= agent().max_attempts;
  if (!spent || !plain_cut) Withdraw();
  if (spent) {
    v1::RunError& error = Fail(
        plain_cut ? v1::ERROR_KIND_TRUNCATED : v1::ERROR_KIND_STRUCTURED_OUTPUT, Describe(report));
    *error.mutable_structured_output() = std::move(report);
    return;
  }

  std::string how = plan_->output() ? "with only the JSON value" : "in full";
  if (setup_->mode == v1::OUTPUT_MODE_TOOL) how = absl::StrCat("by calling ", plan_->answer_tool());
  *progress_.mutable_correction() = Correction(reply, rejection, how);
  *Emit().mutable_repair() = std::move(report);
  progress_.set_attempt(progress_.attempt() + 1);
  step_.checkpoint = true;
  SendRequest();
}

void Run::Deliver() {
  const bool turn_left = progress_.turn() < agent().max_turns;
  if (turn_left && GuardSteering()) return;
  Answer answer = *std::move(answer_);
  answer_.reset();
  std::string& text = answer.reading.json;
  const bool steered = !progress_.inbox().empty() && turn_left;
  if (steered && plan_->output() != nullptr) Withdraw();
  ShowHeld(answer.reply, false);
  if (!LiveText() && !text.empty()) {
    v1::TextDelta& delta = *Emit().mutable_text_delta();
    delta.set_text(text);
    delta.set_commentary(steered);
  }
  Keep(answer.verbatim ? std::move(answer.reply) : TextMessage(v1::ROLE_ASSISTANT, text));
  if (steered) return Continue();

  for (size_t i = 0; i < progress_.inbox_size() + steering_.size(); ++i) {
    Emit().mutable_input_ignored()->set_reason("no turn was left to read the message");
  }
  v1::Response& response = *End().mutable_response();
  if (plan_->output() == nullptr) {
    response.set_text(std::move(text));
  } else {
    response.set_output_json(std::move(text));
    if (const std::string& type = plan_->output()->type_url(); !type.empty()) {
      response.mutable_output()->set_type_url(type);
      response.mutable_output()->set_value(std::move(answer.reading.protobuf));
    }
  }
  *response.mutable_usage() = progress_.usage();
  response.set_turns(progress_.turn());
  response.set_attempts(progress_.attempt());
  response.set_provider(model().provider());
  response.set_model(model().name());
  *response.mutable_sources() = progress_.sources();
  if (terms_.include_messages) *response.mutable_messages() = AddedMessages(true);
}

}  // namespace tenon
