#include "daemon/tools/catalog.h"
#include "daemon/tools/definition.h"
#include "daemon/tools/grpc_server.h"
#include "daemon/tools/transports.h"
#include "runtime/base/status.h"
#include "tenon/v1/tool_service.pb.h"

namespace tenon::tools {
namespace {

v1::ToolResult ReadResponse(const std::string& bytes) {
  v1::CallToolResponse response;
  if (!response.ParseFromString(bytes)) return ErrorResult("the tool's answer is malformed");
  v1::ToolResult result;
  if (response.has_error()) {
    result.set_error(response.error().empty() ? "the tool failed" : response.error());
  } else if (response.result_json().empty()) {
    result.set_result_json("null");
  } else {
    result.set_result_json(std::move(*response.mutable_result_json()));
  }
  result.mutable_media()->Swap(response.mutable_media());
  return result;
}

class ToolServiceSource : public ToolSource, Catalog::Server {
 public:
  ToolServiceSource(const v1::ToolSource& config, GrpcServer server)
      : config_(config), server_(std::move(server)), catalog_(config, *this) {}
  ~ToolServiceSource() override { catalog_.Stop(); }

  std::shared_ptr<const ToolList> Known() const override {
    return catalog_.Known(server_.Connection());
  }

  Pending Discover(Loop& loop, Callback<Discovered> done) override {
    return catalog_.Discover(loop, std::move(done));
  }

  Pending Call(Loop& loop, const ToolInvocation& call, Callback<v1::ToolResult> done) override {
    v1::CallToolRequest request;
    request.set_name(call.tool.name);
    request.mutable_arguments_json()->assign(call.arguments_json);
    request.mutable_idempotency_key()->assign(call.idempotency_key);
    *request.mutable_context() = call.context;
    return server_.Call(
        loop, call, "/tenon.v1.ToolService/CallTool", request.SerializeAsString(),
        [this, done = std::move(done)](const GrpcServer::Answer& answer) mutable {
          done(answer.ok() ? ReadResponse(*answer) : server_.Failure(answer.status()));
        });
  }

 private:
  Pending Fetch(Loop& home, Callback<absl::StatusOr<Listing>> done) override {
    return server_.Ask(home, "/tenon.v1.ToolService/ListTools", "",
                       [this, done = std::move(done)](GrpcServer::Answer answer) mutable {
                         if (answer.ok()) return done(server_.Listed(*std::move(answer)));
                         if (!absl::IsUnimplemented(answer.status())) return done(answer.status());
                         done(InvalidArgument(
                             "it is not a tenon.v1.ToolService; to use the methods of another "
                             "service as tools, list them under `methods`"));
                       });
  }

  absl::StatusOr<ToolList> Define(const std::string& bytes) override {
    v1::ListToolsResponse response;
    if (!response.ParseFromString(bytes)) return InvalidArgument("its list of tools is malformed");
    return DefineTools(config_, response.tools());
  }

  const v1::ToolSource config_;
  const GrpcServer server_;
  Catalog catalog_;
};

}  // namespace

MadeSource MakeToolServiceSource(const v1::ToolSource& config, const std::filesystem::path& base) {
  TENON_ASSIGN_OR_RETURN(GrpcServer server, GrpcServer::From(config, base));
  return std::make_shared<ToolServiceSource>(config, std::move(server));
}

}  // namespace tenon::tools
