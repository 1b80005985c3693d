#include "tenon/v1/completion_service.grpc.pb.h"

#include "daemon/server/run_calls.h"
#include "daemon/server/screened_service.h"
#include "daemon/server/services.h"

namespace tenon {
namespace {

// A completion is a run of an agent with no tools.
v1::RunRequest ToRun(const v1::CompletionRequest& request) {
  v1::RunRequest run;
  v1::Agent& agent = *run.mutable_agent();
  agent.set_provider(request.provider());
  agent.set_model(request.model());
  agent.set_instructions(request.instructions());
  agent.set_max_turns(1);
  agent.set_schema_profile(request.schema_profile());
  agent.set_output_mode(request.output_mode());
  if (request.has_output_schema()) *agent.mutable_output_schema() = request.output_schema();
  if (request.has_retries()) *agent.mutable_retries() = request.retries();
  *agent.mutable_transport_retries() = request.transport_retries();
  *agent.mutable_settings() = request.settings();
  *agent.mutable_timeouts() = request.timeouts();
  run.set_prompt(request.prompt());
  *run.mutable_messages() = request.messages();
  *run.mutable_attachments() = request.attachments();
  run.set_stream_parts(request.stream_parts());
  return run;
}

class CompletionService final : public ScreenedService<CompletionService, v1::CompletionService> {
 public:
  explicit CompletionService(const FrontDesk& desk) : desk_(desk) {
    Route("Complete", &CompletionService::Complete);
    Route("StreamCompletion", &CompletionService::StreamCompletion);
  }

  grpc::ServerUnaryReactor* Complete(FrontDesk::Context* context,
                                     const v1::CompletionRequest* request,
                                     v1::RunResponse* response) {
    return UnaryRun(desk_.OptionsOf(*context), Starter(request), response);
  }

  grpc::ServerWriteReactor<v1::RunEvent>* StreamCompletion(FrontDesk::Context* context,
                                                           const v1::CompletionRequest* request) {
    return StreamedRun(desk_.OptionsOf(*context), Starter(request));
  }

 private:
  Launch Starter(const v1::CompletionRequest* request) {
    return [this, request](RunOptions options, std::shared_ptr<RunObserver> observer) {
      options.direct = true;
      return desk_.engine().Start(ToRun(*request), std::move(options), std::move(observer));
    };
  }

  const FrontDesk& desk_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeCompletionService(const FrontDesk& desk) {
  return std::make_unique<CompletionService>(desk);
}

}  // namespace tenon
