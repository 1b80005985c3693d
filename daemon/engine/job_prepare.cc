// The steps before a run begins. All that can refuse a request comes before the first write to the
// store, so a refused request leaves nothing behind and a refused resume leaves the pause pending.

#include "daemon/engine/errors.h"
#include "daemon/engine/job.h"
#include "runtime/base/status.h"

namespace tenon {
namespace {

constexpr char kTenantKey[] = "tenant";

absl::Status Forbidden(const std::string& what) {
  return absl::PermissionDeniedError(absl::StrCat("this token may not use ", what));
}

absl::Status CheckResume(const v1::RunRequest& request) {
  if (request.prompt().empty() && request.messages().empty() && request.attachments().empty() &&
      !request.has_output_schema() && request.session_id().empty() &&
      request.request_id().empty()) {
    return absl::OkStatus();
  }
  return InvalidArgument(
      "`resume` takes no prompt, messages, attachments, schema, session_id or request_id");
}

}  // namespace

void Job::Start() {
  if (!order_.refusal.ok()) return Fail(order_.refusal);
  if (order_.watch) return Follow(*order_.watch, order_.watch_after);
  if (order_.orphan) return Load(order_.orphan->run);
  if (const absl::Status admitted = Admit(); !admitted.ok()) return Fail(admitted);
  order_.request.has_resume() ? LoadPause() : ResolveAgent();
}

absl::Status Job::Admit() {
  v1::RunRequest& request = order_.request;
  const Caller& caller = order_.options.caller;
  const auto named = request.context().find(kTenantKey);
  TENON_ASSIGN_OR_RETURN(tenant_,
                         caller.TenantFor(named == request.context().end() ? "" : named->second));
  if (caller.tenant) (*request.mutable_context())[kTenantKey] = tenant_;
  if (request.has_resume()) return CheckResume(request);

  if (request.has_agent() && !caller.agents.empty()) return Forbidden("an agent of its own");
  if (!request.agent_id().empty() && !caller.MayUse(request.agent_id())) {
    return Forbidden(absl::StrCat("the agent \"", request.agent_id(), "\""));
  }
  if (!request.request_id().empty()) fingerprint_ = RequestFingerprint(request);
  run_id_ = NewRunId();
  TENON_ASSIGN_OR_RETURN(state_, TakeInput(request, run_id_));
  return absl::OkStatus();
}

void Job::LoadPause() {
  step_ = place_.keeper.store().GetInteraction(
      place_.loop, {tenant_, order_.request.resume().interaction_id()},
      Then<store::Interaction>([this](const store::Interaction& pause) {
        if (!order_.options.caller.MayUse(pause.agent_id)) return Fail(Forbidden("that agent"));
        Load({tenant_, pause.run_id});
      }));
}

void Job::Load(store::Key run) {
  tenant_ = run.tenant;
  run_id_ = run.id;
  step_ = place_.keeper.store().LoadRun(
      place_.loop, std::move(run), 0,
      Then<store::LoadedRun>([this](const store::LoadedRun& loaded) {
        absl::StatusOr<SavedRun> saved = SavedRun::From(loaded);
        if (!saved.ok()) return Fail(saved.status());
        if (!order_.orphan) {
          if (loaded.run.interaction_id != order_.request.resume().interaction_id()) {
            return Fail(
                absl::FailedPreconditionError("the interaction is no longer pending: it was "
                                              "already resumed, cancelled or expired"));
          }
          resume_ = order_.request.resume();
          saved->decisions = resume_.decisions();
          if (order_.request.include_messages()) saved->request.set_include_messages(true);
          saved->request.set_stream_parts(order_.request.stream_parts());
        }
        saved_ = *std::move(saved);
        order_.request = std::move(saved_->request);
        journal_.Describe(loaded.run.key, loaded.run.agent_id, order_.request);
        if (order_.orphan) {
          journal_.Adopt(*saved_, *order_.orphan);
          if (loaded.run.cancel_requested) return Cancel();
          if (!saved_->state.has_progress()) {
            return Fail(absl::AbortedError(
                "the daemon stopped before the input had passed its guardrails, so nothing was "
                "stored and nothing ran; send the request under a new request_id"));
          }
        }
        ResolveAgent();
      }));
}

void Job::ResolveAgent() {
  auto next = Then<Resolved>([this](Resolved resolved) { OnResolved(std::move(resolved)); });
  if (!IsHeavy(order_.request, order_.options)) {
    return next(Resolve(*order_.catalog, order_.request, order_.options));
  }
  step_ = place_.loop.Offload(
      [catalog = order_.catalog, request = order_.request, options = order_.options] {
        absl::StatusOr<Resolved> resolved = Resolve(*catalog, request, options);
        if (resolved.ok() && resolved->output) {
          resolved->output->For(resolved->agent->spec->models[0].model->abilities().dialect);
        }
        return resolved;
      },
      std::move(next));
}

void Job::OnResolved(Resolved resolved) {
  resolved_ = std::move(resolved);
  const Agent& agent = *resolved_.agent;
  const std::string& id = agent.definition.id();
  if (!order_.options.caller.MayUse(id)) return Fail(Forbidden("that agent"));
  if (const absl::Status fits = agent.CheckContext(order_.request.context()); !fits.ok())
    return Fail(fits);
  if (!saved_) {
    // A registered agent lives only in this daemon, so a stored run takes its definition along.
    if (agent.configured) {
      order_.request.set_agent_id(id);
    } else if (!order_.request.has_agent()) {
      *order_.request.mutable_agent() = agent.definition;
    }
    journal_.Describe({tenant_, run_id_}, id, order_.request);
  }
  if (place_.telemetry != nullptr) {
    probe_ = place_.telemetry->Begin(agent.configured ? id : "", order_.options.metadata);
  }
  terms_ = TermsOf(order_, agent);
  GatherTools();
}

void Job::GatherTools() {
  const std::vector<ToolBinding>& bindings = resolved_.agent->tools;
  while (groups_.size() < bindings.size()) {
    const ToolBinding& binding = bindings[groups_.size()];
    ToolGroup& group = groups_.emplace_back(binding.group);
    if (binding.source) group.tools = binding.source->Known();
    if (group.tools) continue;
    WatchDeadline();
    step_ = binding.source->Discover(
        place_.loop, [this](absl::StatusOr<std::shared_ptr<const ToolList>> tools) {
          // Whatever the server said, the fault is not the caller's.
          if (!tools.ok()) return Fail(absl::UnavailableError(tools.status().message()));
          groups_.back().tools = *std::move(tools);
          GatherTools();
        });
    return;
  }
  if (resolved_.caller_tools) groups_.push_back({"caller", resolved_.caller_tools});
  auto plan = resolved_.agent->PlanFor(std::move(groups_), resolved_.output);
  if (!plan.ok()) return Fail(plan.status());
  plan_ = *std::move(plan);
  if (saved_) return TakeUp();
  order_.request.session_id().empty() && order_.request.request_id().empty() ? Drive() : Register();
}

void Job::WatchDeadline() {
  if (deadline_) return;
  deadline_ = place_.loop.At(terms_.deadline, [this] {
    Stop(absl::DeadlineExceededError("the run timed out before its first turn"));
  });
}

void Job::Register() {
  registering_ = true;
  // Input is stored only as the guardrails leave it.
  const bool guarded = plan_->agent().Enforces(v1::GUARDRAIL_STAGE_INPUT);
  journal_.Begin(std::move(fingerprint_), guarded ? nullptr : &state_,
                 [this](absl::StatusOr<store::Created> created) {
                   registering_ = false;
                   if (!created.ok()) return Fail(created.status());
                   if (created->lease) return Recall(std::move(created->window));
                   if (!stop_.ok()) return Fail(stop_);
                   deadline_.reset();
                   Follow(created->run.key, 0);
                 });
}

// Goes on with a saved run.
void Job::TakeUp() {
  const auto proceed = [this] {
    state_ = std::move(saved_->state);
    const std::string& session = order_.request.session_id();
    if (!state_.history().empty() || session.empty() || !stop_.ok()) return Drive();
    step_ = place_.keeper.store().LoadWindow(
        place_.loop, {tenant_, session},
        Then<store::Window>([this](store::Window window) { Recall(std::move(window)); }));
  };
  if (order_.orphan) return proceed();

  const absl::Status fits =
      CheckDecisions(saved_->state.progress(), plan_->toolbox(), saved_->decisions);
  if (!fits.ok()) return Fail(fits);
  registering_ = true;
  journal_.Claim(*saved_, resume_, [this, proceed](const absl::Status& claimed) {
    registering_ = false;
    claimed.ok() ? proceed() : Fail(claimed);
  });
}

void Job::Recall(store::Window window) {
  absl::StatusOr<Memory> memory = Memory::From(std::move(window));
  if (!memory.ok()) return Fail(memory.status());
  memory_ = *std::move(memory);
  std::optional<std::string> text = memory_->TextToSummarize(resolved_.agent->definition.memory());
  text&& stop_.ok() ? Summarize(*std::move(text)) : Drive();
}

// If the summary fails, the run goes on with the whole conversation, and the next one tries again.
void Job::Summarize(std::string text) {
  const v1::Agent& own = resolved_.agent->definition;
  Order order;
  v1::Agent& summarizer = *order.request.mutable_agent();
  summarizer.set_provider(own.provider());
  summarizer.set_model(own.model());
  summarizer.set_instructions(kSummaryInstructions);
  *summarizer.mutable_timeouts() = own.timeouts();
  order.request.set_prompt(std::move(text));
  order.options.metadata = order_.options.metadata;
  order.options.stream = false;
  step_ = RunInside(std::move(order), nullptr, [this](const v1::RunEvent& last) {
    if (!last.response().text().empty()) journal_.Add(memory_->Compact(last.response().text()));
    Drive();
  });
}

void Job::Drive() {
  step_.reset();
  deadline_.reset();
  if (memory_) {
    *state_.mutable_history() = memory_->TakeHistory(*plan_);
    v1::Progress& progress = *state_.mutable_progress();
    progress.set_remembered(state_.history_size());
    progress.set_first_added(progress.first_added() + state_.history_size());
  }
  driver_.emplace(place_.loop, Driver::Links{*this, journal_, *this, probe_.get()}, plan_,
                  std::move(state_), terms_);
  if (!stop_.ok()) return driver_->Feed(fact::Abort{KindOf(stop_), std::string(stop_.message())});
  for (Fact& fact : std::exchange(early_facts_, {})) driver_->Feed(std::move(fact));
  driver_->Feed(fact::Start{saved_ ? std::move(saved_->decisions) : Decisions()});
}

}  // namespace tenon
