// One model request: sending it, following its stream, and what happens when it fails.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "runtime/run/run.h"

namespace tenon {
namespace {

using std::chrono::milliseconds;

// Half a second, doubling to eight, less up to a quarter so that runs do not retry together.
Duration Backoff(uint32_t failed_tries, const v1::Progress& progress) {
  const Duration full = milliseconds(500) * (1 << std::min(failed_tries - 1, 4U));
  const size_t noise = std::hash<std::string>()(progress.run_id()) + 7919 * progress.requests();
  return full - full * static_cast<int>(noise % 256) / 1024;
}

// A provider's error may quote the request, and during a repair that holds the rejected answer.
void WithholdProviderWords(ModelFailure& failure) {
  failure.message = absl::StrCat(
      "the request for a repair failed (",
      failure.http_status == 0 ? "" : absl::StrCat("HTTP ", failure.http_status, " "), failure.code,
      "); the provider's text is withheld, as it may quote the rejected answer");
}

}  // namespace

bool Run::LiveText() const {
  return terms_.live && !plan_->guards_output() && (plan_->output() == nullptr || terms_.direct);
}

bool Run::Drafting() const {
  return setup_->mode == v1::OUTPUT_MODE_FINAL_TURN && !progress_.answering() &&
         !plan_->toolbox().tools().empty() && choice().settings.tool_choice() != "none";
}

ModelRequest Run::Request() const {
  ModelRequest request;
  Apply(*setup_, choice(), progress_.turn() == 1, progress_.answering(), plan_->toolbox(), request);
  request.messages.reserve(state_.history_size() + progress_.correction_size());
  for (const v1::Message& message : state_.history()) request.messages.push_back(&message);
  for (const v1::Message& message : progress_.correction()) request.messages.push_back(&message);
  request.live = LiveText() || (terms_.live && terms_.stream_parts);
  request.sequence = progress_.requests() - 1;
  return request;
}

void Run::SendRequest() {
  const v1::Usage& used = progress_.usage();
  if (used.input_tokens() + used.output_tokens() >= terms_.max_tokens) {
    return FailWithTranscript(v1::ERROR_KIND_BUDGET, absl::StrCat("the run has used its budget of ",
                                                                  terms_.max_tokens, " tokens"));
  }
  phase_ = Phase::kModel;
  model_wake_ = kNever;
  progress_.set_requests(progress_.requests() + 1);
  exchange_.started = exchange_.shown = exchange_.calls_answer_tool = false;
  exchange_.monitor.reset();
  step_.actions.push_back({Action::Kind::kCallModel});
}

void Run::On(fact::ModelSent) {
  if (phase_ == Phase::kModel) model_wake_ = now_ + agent().first_token_timeout;
}

void Run::On(fact::ModelSpoke fact) {
  if (phase_ != Phase::kModel) return;
  const ModelDelta& delta = *fact.delta;
  exchange_.started = true;
  model_wake_ = now_ + agent().idle_timeout;

  const bool by_call = setup_->mode == v1::OUTPUT_MODE_TOOL;
  if (by_call && delta.first_call_name == plan_->answer_tool()) exchange_.calls_answer_tool = true;
  std::string_view answer = delta.text;
  if (by_call)
    answer = exchange_.calls_answer_tool ? delta.first_call_arguments : std::string_view();

  if (LiveText() && !delta.reasoning.empty()) {
    Emit().mutable_reasoning_delta()->set_text(delta.reasoning);
    exchange_.shown = true;
  }
  if (answer.empty()) return;
  if (LiveText()) {
    v1::TextDelta& text = *Emit().mutable_text_delta();
    text.set_text(answer.data(), answer.size());
    text.set_provisional(plan_->output() != nullptr);
    exchange_.shown = true;
  }
  if (plan_->output() != nullptr && !Drafting()) WatchAnswer(answer);
}

void Run::WatchAnswer(std::string_view text) {
  if (!exchange_.monitor) {
    exchange_.monitor.emplace(
        *setup_->answer,
        !agent().finish_doomed_answers && progress_.attempt() < agent().max_attempts,
        terms_.live && terms_.stream_parts && !plan_->guards_output());
  }
  const std::optional<Rejection> rejection = exchange_.monitor->Feed(text);
  for (AnswerPart& part : exchange_.monitor->TakeParts()) {
    v1::OutputPart& out = *Emit().mutable_part();
    out.set_pointer(std::move(part.pointer));
    out.set_value_json(std::move(part.json));
    exchange_.shown = true;
  }
  if (!rejection) return;

  step_.actions.push_back({Action::Kind::kCancelModel});
  AbandonRequest();
  failed_tries_ = 0;
  Reject(TextMessage(v1::ROLE_ASSISTANT, exchange_.monitor->text()), *rejection);
}

void Run::TimeOutRequest() {
  ModelFailure failure;
  failure.code = exchange_.started ? "idle_timeout" : "first_token_timeout";
  failure.message =
      exchange_.started
          ? absl::StrCat("timed out: the reply stalled for ", Describe(agent().idle_timeout))
          : absl::StrCat("timed out: no first token in ", Describe(agent().first_token_timeout));
  failure.usage.set_incomplete(true);
  step_.actions.push_back({Action::Kind::kCancelModel});
  On(std::move(failure));
}

void Run::EndRequest(v1::Usage usage) {
  usage.set_requests(1);
  AddUsage(usage, *progress_.mutable_usage());
  phase_ = Phase::kBackoff;
  model_wake_ = kNever;
}

// Ends a request whose reply, and so whose usage, will not come.
void Run::AbandonRequest() {
  v1::Usage unknown;
  unknown.set_incomplete(true);
  EndRequest(unknown);
}

void Run::Withdraw() {
  if (std::exchange(exchange_.shown, false)) Emit().mutable_attempt_discarded();
}

void Run::On(ModelFailure failure) {
  if (phase_ != Phase::kModel) return;
  EndRequest(failure.usage);
  Withdraw();
  if (progress_.attempt() > 1 && failure.quotes_provider) WithholdProviderWords(failure);
  if (StepDown(failure)) return SendRequest();

  const bool may_retry = failure.kind == ModelFailure::Kind::kTransient &&
                         ++failed_tries_ < agent().max_transport_attempts;
  const Duration delay = may_retry ? failure.retry_after.value_or(Backoff(failed_tries_, progress_))
                                   : Duration::zero();
  if (may_retry && delay < terms_.deadline - now_) {
    v1::TransportRetry& retry = *Emit().mutable_transport_retry();
    retry.set_attempt(failed_tries_);
    retry.set_max_attempts(agent().max_transport_attempts);
    *retry.mutable_delay() = ToProto(delay);
    retry.set_reason(failure.message);
    model_wake_ = now_ + delay;
  } else if (FallBack(failure)) {
    SendRequest();
  } else if (may_retry) {
    v1::RunError& error =
        Fail(v1::ERROR_KIND_DEADLINE,
             absl::StrCat("the next try, in ", Describe(delay), ", would pass the deadline; ",
                          model().provider(), ": ", failure.message));
    *error.mutable_retry_after() = ToProto(delay);
  } else {
    FailOn(failure);
  }
}

bool Run::StepDown(const ModelFailure& failure) {
  if (failure.kind != ModelFailure::Kind::kModeRejected) return false;
  if (!plan_->Reject(progress_.model(), *setup_) || std::exchange(stepped_down_, true))
    return false;
  v1::ModeChanged& changed = *Emit().mutable_mode_changed();
  changed.set_from(setup_->mode);
  setup_ = &plan_->SetupFor(progress_.model());
  changed.set_to(setup_->mode);
  changed.set_reason(failure.message);
  return true;
}

bool Run::FallBack(const ModelFailure& failure) {
  if (progress_.model() + 1 >= agent().models.size()) return false;
  progress_.set_model(progress_.model() + 1);
  setup_ = &plan_->SetupFor(progress_.model());
  stepped_down_ = false;
  failed_tries_ = 0;
  v1::ModelChanged& changed = *Emit().mutable_model_changed();
  changed.set_provider(model().provider());
  changed.set_model(model().name());
  changed.set_reason(failure.message);
  return true;
}

void Run::FailOn(const ModelFailure& failure) {
  const bool overloaded = failure.kind == ModelFailure::Kind::kOverloaded;
  v1::RunError& error = Fail(overloaded ? v1::ERROR_KIND_OVERLOADED : v1::ERROR_KIND_PROVIDER,
                             absl::StrCat(model().provider(), ": ", failure.message));
  if (failure.retry_after) *error.mutable_retry_after() = ToProto(*failure.retry_after);
  v1::ProviderError& detail = *error.mutable_provider();
  detail.set_provider(model().provider());
  detail.set_model(model().name());
  detail.set_http_status(failure.http_status);
  detail.set_code(failure.code);
  detail.set_retryable(overloaded || failure.kind == ModelFailure::Kind::kTransient);
}

}  // namespace tenon
