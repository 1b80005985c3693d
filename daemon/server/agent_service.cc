#include "tenon/v1/agent_service.grpc.pb.h"

#include "daemon/catalog/catalog.h"
#include "daemon/engine/errors.h"
#include "daemon/server/records.h"
#include "daemon/server/run_calls.h"
#include "daemon/server/screened_service.h"
#include "daemon/server/services.h"
#include "daemon/state/cancel.h"
#include "runtime/base/status.h"

namespace tenon {
namespace {

using Context = FrontDesk::Context;
using Unary = grpc::ServerUnaryReactor;
using Events = grpc::ServerWriteReactor<v1::RunEvent>;

absl::Status MayAdminister(const Caller& caller) {
  if (caller.unrestricted()) return absl::OkStatus();
  return absl::PermissionDeniedError("a token tied to a tenant or to agents may not change agents");
}

absl::Status MaySee(const Caller& caller, const store::Run& run) {
  if (caller.MayUse(run.agent_id)) return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat("no run \"", run.key.id, "\""));
}

class AgentService final : public ScreenedService<AgentService, v1::AgentService> {
 public:
  explicit AgentService(const FrontDesk& desk) : desk_(desk), engine_(desk.engine()) {
    Route("Run", &AgentService::Run);
    Route("StreamRun", &AgentService::StreamRun);
    Route("Converse", &AgentService::Converse);
    Route("RegisterAgent", &AgentService::RegisterAgent);
    Route("GetAgent", &AgentService::GetAgent);
    Route("ListAgents", &AgentService::ListAgents);
    Route("DeleteAgent", &AgentService::DeleteAgent);
    Route("GetRun", &AgentService::GetRun);
    Route("WatchRun", &AgentService::WatchRun);
    Route("CancelRun", &AgentService::CancelRun);
    Route("ListRuns", &AgentService::ListRuns);
    Route("ListInteractions", &AgentService::ListInteractions);
  }

  Unary* Run(Context* context, const v1::RunRequest* request, v1::RunResponse* response) {
    return UnaryRun(desk_.OptionsOf(*context), Starter(request), response);
  }

  Events* StreamRun(Context* context, const v1::RunRequest* request) {
    return StreamedRun(desk_.OptionsOf(*context), Starter(request));
  }

  grpc::ServerBidiReactor<v1::ConverseRequest, v1::RunEvent>* Converse(Context* context) {
    return ConversingRun(desk_.OptionsOf(*context), engine_);
  }

  Unary* RegisterAgent(Context* context, const v1::RegisterAgentRequest* request,
                       v1::RegisterAgentResponse*) {
    return desk_.Compute(context, [this, request](const Caller& caller) {
      TENON_RETURN_IF_ERROR(MayAdminister(caller));
      return engine_.RegisterAgent(request->agent());
    });
  }

  Unary* GetAgent(Context* context, const v1::GetAgentRequest* request,
                  v1::GetAgentResponse* response) {
    return desk_.Now(context, [&](const Caller& caller) -> absl::Status {
      if (!caller.MayUse(request->id())) return absl::NotFoundError("no such agent");
      TENON_ASSIGN_OR_RETURN(const auto agent, engine_.catalog()->Find(request->id()));
      *response->mutable_agent() = PublicDefinition(*agent);
      return absl::OkStatus();
    });
  }

  Unary* ListAgents(Context* context, const v1::ListAgentsRequest*,
                    v1::ListAgentsResponse* response) {
    return desk_.Now(context, [&](const Caller& caller) {
      for (const auto& agent : engine_.catalog()->List()) {
        if (!caller.MayUse(agent->definition.id())) continue;
        v1::AgentSummary& summary = *response->add_agents();
        summary.set_id(agent->definition.id());
        summary.set_description(agent->definition.description());
        summary.set_registered(!agent->configured);
      }
      return absl::OkStatus();
    });
  }

  Unary* DeleteAgent(Context* context, const v1::DeleteAgentRequest* request,
                     v1::DeleteAgentResponse*) {
    return desk_.Compute(context, [this, request](const Caller& caller) {
      TENON_RETURN_IF_ERROR(MayAdminister(caller));
      return engine_.DeleteAgent(request->id());
    });
  }

  Unary* GetRun(Context* context, const v1::GetRunRequest* request, v1::GetRunResponse* response) {
    return desk_.Later(context, request->tenant(), [=, this](Errand errand) {
      return store().GetRun(errand.loop, {errand.tenant, request->run_id()},
                            errand.Reply<store::Run>([=, caller = errand.caller](store::Run& run) {
                              *response->mutable_run() = ToProto(run);
                              return MaySee(caller, run);
                            }));
    });
  }

  Events* WatchRun(Context* context, const v1::WatchRunRequest* request) {
    absl::StatusOr<RunOptions> options = desk_.OptionsOf(*context);
    const auto tenant =
        options.ok() ? options->caller.TenantFor(request->tenant()) : options.status();
    if (!tenant.ok()) options = tenant.status();
    return StreamedRun(std::move(options),
                       [&](RunOptions own, std::shared_ptr<RunObserver> observer) {
                         return engine_.Watch(*tenant, request->run_id(), request->after_sequence(),
                                              std::move(own), std::move(observer));
                       });
  }

  Unary* CancelRun(Context* context, const v1::CancelRunRequest* request,
                   v1::CancelRunResponse* response) {
    return desk_.Later(context, request->tenant(), [=, this](Errand errand) {
      return CancelStoredRun(
          errand.loop, engine_.keeper(), {errand.tenant, request->run_id()},
          [caller = errand.caller](const store::Run& run) { return MaySee(caller, run); },
          ErrorEvent(absl::CancelledError("the run was cancelled"), request->run_id()),
          errand.Reply<store::Run>([=](store::Run& run) {
            *response->mutable_run() = ToProto(run);
            return absl::OkStatus();
          }));
    });
  }

  Unary* ListRuns(Context* context, const v1::ListRunsRequest* request,
                  v1::ListRunsResponse* response) {
    using Runs = store::Page<store::Run>;
    return desk_.Later(context, request->tenant(), [=, this](Errand errand) {
      return store().ListRuns(
          errand.loop,
          {errand.tenant, request->agent_id(), request->session_id(), FromProto(request->status())},
          FromProto(request->paging()), errand.Reply<Runs>([=, caller = errand.caller](Runs& page) {
            for (const store::Run& run : page.items) {
              if (caller.MayUse(run.agent_id)) *response->add_runs() = ToProto(run);
            }
            response->set_next_page_token(page.next_token);
            return absl::OkStatus();
          }));
    });
  }

  Unary* ListInteractions(Context* context, const v1::ListInteractionsRequest* request,
                          v1::ListInteractionsResponse* response) {
    using Pauses = store::Page<store::Interaction>;
    return desk_.Later(context, request->tenant(), [=, this](Errand errand) {
      return store().ListInteractions(
          errand.loop, errand.tenant, FromProto(request->paging()),
          errand.Reply<Pauses>([=, caller = errand.caller](Pauses& page) {
            for (const store::Interaction& pause : page.items) {
              if (caller.MayUse(pause.agent_id)) *response->add_interactions() = ToProto(pause);
            }
            response->set_next_page_token(page.next_token);
            return absl::OkStatus();
          }));
    });
  }

 private:
  Store& store() { return engine_.keeper().store(); }

  // The call owns a mutable request that nothing else reads, so a large prompt need not be copied.
  Launch Starter(const v1::RunRequest* request) {
    return [this, request](RunOptions options, std::shared_ptr<RunObserver> observer) {
      return engine_.Start(std::move(*const_cast<v1::RunRequest*>(request)), std::move(options),
                           std::move(observer));
    };
  }

  const FrontDesk& desk_;
  Engine& engine_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeAgentService(const FrontDesk& desk) {
  return std::make_unique<AgentService>(desk);
}

}  // namespace tenon
