// Tenon's caller and tool server in the benchmark; ../contenders.py describes its commands.
//
//   bench_driver PLAN DAEMON_ADDRESS TOOLS_ADDRESS
//
// One thread serves both from one completion queue, to leave the processors to the daemon.

#include <grpcpp/alarm.h>
#include <grpcpp/grpcpp.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iostream>
#include <iterator>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "runtime/json/document.h"
#include "runtime/json/writer.h"
#include "tenon/v1/agent_service.grpc.pb.h"
#include "tenon/v1/tool_service.grpc.pb.h"

namespace tenon {
namespace {

using Step = std::function<void(bool ok)>;

// A completion queue's tag that runs `step` once.
void* Then(Step step) { return new Step(std::move(step)); }

// CLOCK_MONOTONIC, which the mock reads too.
double Seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string Text(json::Value value) { return std::string(value.string()); }

std::string List(const std::vector<double>& values) {
  return absl::StrJoin(values, ",",
                       [](std::string* out, double x) { absl::StrAppendFormat(out, "%.6f", x); });
}

class ToolServer {
 public:
  ToolServer(json::Value tools, const std::string& address) {
    for (const json::Value spec : tools.items()) {
      v1::Tool& tool = *list_.add_tools();
      tool.set_name(Text(spec["name"]));
      tool.set_description(Text(spec["description"]));
      tool.set_input_schema_json(Text(spec["input_schema_json"]));
      results_[tool.name()].set_result_json(Text(spec["result_json"]));
    }
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, grpc::InsecureServerCredentials()).RegisterService(&service_);
    queue_ = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    Serve<v1::ListToolsRequest, v1::ListToolsResponse>(&Service::RequestListTools);
    Serve<v1::CallToolRequest, v1::CallToolResponse>(&Service::RequestCallTool);
  }

  grpc::CompletionQueue& queue() { return *queue_; }
  int TakeCallCount() { return std::exchange(calls_, 0); }

 private:
  using Service = v1::ToolService::AsyncService;

  const v1::ListToolsResponse& Answer(const v1::ListToolsRequest& /*request*/) { return list_; }
  const v1::CallToolResponse& Answer(const v1::CallToolRequest& request) {
    ++calls_;
    return results_[request.name()];
  }

  template <typename Request, typename Response>
  void Serve(auto accept) {
    struct Call {
      grpc::ServerContext context;
      Request request;
      grpc::ServerAsyncResponseWriter<Response> writer{&context};
    };
    auto call = std::make_shared<Call>();
    void* accepted = Then([this, call, accept](bool ok) {
      if (!ok) return;
      Serve<Request, Response>(accept);
      call->writer.Finish(Answer(call->request), grpc::Status::OK, Then([call](bool) {}));
    });
    (service_.*accept)(&call->context, &call->request, &call->writer, queue_.get(), queue_.get(),
                       accepted);
  }

  v1::ListToolsResponse list_;
  std::map<std::string, v1::CallToolResponse> results_;
  int calls_ = 0;
  Service service_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
};

// Keeps a number of StreamRun calls going, and prints the result when the last one ends.
class Load {
 public:
  Load(json::Value plan, const std::string& address, ToolServer& tools)
      : prompt_(Text(plan["prompt"])),
        expected_(Text(plan["expected_json"])),
        durable_(!plan["store"].string().empty()),
        tools_(tools),
        stub_(v1::AgentService::NewStub(
            grpc::CreateChannel(address, grpc::InsecureChannelCredentials()))) {}

  void Begin(json::Value command) {
    request_.set_agent_id(Text(command["model"]));
    runs_ = command["runs"].integer();
    deadline_ = Seconds() + std::stod(std::string(command["seconds"].digits()));
    numbered_ = command["numbered"].is_true();
    latencies_ms_.clear();
    finished_at_.clear();
    error_.clear();
    for (int64_t i = 0; i < command["concurrency"].integer(); ++i) Start();
  }

 private:
  struct Call {
    size_t number = 0;
    double began = Seconds();
    grpc::ClientContext context;
    std::unique_ptr<grpc::ClientAsyncReader<v1::RunEvent>> reader;
    v1::RunEvent event;
    bool answered = false;
    grpc::Status status;
  };

  void Start() {
    auto call = std::make_shared<Call>();
    call->number = finished_at_.size();
    finished_at_.push_back(0);
    request_.set_prompt(numbered_ ? absl::StrCat(prompt_, " #", call->number) : prompt_);
    if (durable_) request_.set_request_id(absl::StrFormat("%.9f", Seconds()));
    call->reader = stub_->AsyncStreamRun(&call->context, request_, &tools_.queue(),
                                         Then([this, call](bool) { Read(call); }));
  }

  void Read(const std::shared_ptr<Call>& call) {
    call->reader->Read(&call->event, Then([this, call](bool ok) {
      if (!ok) return call->reader->Finish(&call->status, Then([this, call](bool) { End(*call); }));
      call->answered = call->event.response().output_json() == expected_;
      Read(call);
    }));
  }

  void End(const Call& call) {
    const double now = Seconds();
    finished_at_[call.number] = now;
    latencies_ms_.push_back((now - call.began) * 1000);
    if (!call.status.ok()) {
      error_ = "StreamRun failed: " + call.status.error_message();
    } else if (!call.answered) {
      error_ = "wrong output";
    }
    if (error_.empty() && (std::ssize(finished_at_) < runs_ || now < deadline_)) return Start();
    if (latencies_ms_.size() < finished_at_.size()) return;
    std::cout << absl::StrFormat(
                     R"({"latencies_ms":[%s],"finished_at":[%s],"tool_calls":%d,"error":%s})",
                     List(latencies_ms_), List(finished_at_), tools_.TakeCallCount(),
                     json::Quote(error_))
              << std::endl;
  }

  const std::string prompt_;
  const std::string expected_;
  const bool durable_;
  ToolServer& tools_;
  std::unique_ptr<v1::AgentService::Stub> stub_;

  v1::RunRequest request_;
  int64_t runs_ = 0;
  double deadline_ = 0;
  bool numbered_ = false;  // lets the mock tell the runs apart
  std::vector<double> latencies_ms_;
  std::vector<double> finished_at_;  // by run number
  std::string error_;
};

// Hands each line of standard input to the queue's thread, and ends the process after the last.
void ReadCommands(grpc::CompletionQueue& queue, Load& load) {
  for (std::string line; std::getline(std::cin, line);) {
    auto alarm = std::make_shared<grpc::Alarm>();
    alarm->Set(&queue, gpr_inf_past(GPR_CLOCK_MONOTONIC), Then([alarm, line, &load](bool) {
      json::Document command;
      if (command.Parse(line).ok() && command.root().is_object()) return load.Begin(command.root());
      std::cout << "{}" << std::endl;
    }));
  }
  std::_Exit(0);
}

}  // namespace
}  // namespace tenon

int main(int argc, char** argv) {
  std::ifstream file(argc == 4 ? argv[1] : "");
  tenon::json::Document plan;
  if (!plan.Parse(std::string(std::istreambuf_iterator<char>(file), {})).ok()) {
    std::cerr << "usage: bench_driver PLAN DAEMON_ADDRESS TOOLS_ADDRESS\n";
    return 2;
  }
  tenon::ToolServer tools(plan.root()["tools"], argv[3]);
  tenon::Load load(plan.root(), argv[2], tools);
  std::cin.tie(nullptr);
  std::cout << "{}" << std::endl;
  const std::jthread commands(tenon::ReadCommands, std::ref(tools.queue()), std::ref(load));

  void* tag = nullptr;
  for (bool ok = false; tools.queue().Next(&tag, &ok);) {
    const std::unique_ptr<tenon::Step> step(static_cast<tenon::Step*>(tag));
    (*step)(ok);
  }
}
