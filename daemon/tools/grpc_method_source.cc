#include <map>

#include "absl/strings/strip.h"
#include "daemon/system/descriptors.h"
#include "daemon/tools/bindings.h"
#include "daemon/tools/catalog.h"
#include "daemon/tools/definition.h"
#include "daemon/tools/reflection.h"
#include "daemon/tools/sources.h"
#include "daemon/tools/transports.h"
#include "google/protobuf/descriptor.pb.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/protobuf/comment.h"
#include "runtime/protobuf/type_pool.h"
#include "runtime/shape/shape.h"

namespace tenon::tools {
namespace {

namespace pb = google::protobuf;

struct MethodName {
  std::string service;
  std::string method;
};

// Also takes `/package.Service/Method` and `package.Service.Method`. The service may be empty.
MethodName Split(const v1::GrpcMethod& entry) {
  const std::string name(absl::StripPrefix(entry.method(), "/"));
  const size_t cut = name.find_last_of("/.");
  return {name.substr(0, cut == std::string::npos ? 0 : cut), name.substr(cut + 1)};
}

std::string ToolName(const v1::GrpcMethod& entry) {
  return entry.name().empty() ? Split(entry).method : entry.name();
}

absl::StatusOr<const pb::MethodDescriptor*> FindUnary(const TypePool& pool,
                                                      const MethodName& name) {
  const pb::ServiceDescriptor* service = pool.descriptors().FindServiceByName(name.service);
  if (service == nullptr) return InvalidArgument("there is no such service");
  const pb::MethodDescriptor* method = service->FindMethodByName(name.method);
  if (method == nullptr) {
    std::vector<std::string_view> names;
    for (int i = 0; i < service->method_count(); ++i) {
      names.emplace_back(service->method(i)->name());
    }
    return InvalidArgument("the service has no such method", DidYouMean(name.method, names));
  }
  if (method->client_streaming() || method->server_streaming()) {
    return InvalidArgument("it streams, and only a unary method can be a tool");
  }
  return method;
}

// How to call one method.
struct Route {
  std::string path;
  Bindings bindings;
  MessageType response;
};

v1::ToolResult ReadResponse(const Route& route, const std::string& bytes) {
  absl::StatusOr<std::string> json = route.response.ToJson(bytes);
  if (!json.ok()) {
    return ErrorResult(absl::StrCat("the call succeeded, but its answer cannot be read: ",
                                    json.status().message()));
  }
  v1::ToolResult result;
  result.set_result_json(*std::move(json));
  return result;
}

class GrpcMethodSource : public ToolSource, Catalog::Server {
 public:
  GrpcMethodSource(const v1::ToolSource& config, GrpcServer server)
      : config_(config), server_(std::move(server)), catalog_(config, *this) {}
  ~GrpcMethodSource() override { catalog_.Stop(); }

  // Takes the types from a file, so that the server is never asked for them.
  absl::Status UseTypes(const std::string& descriptor_set) {
    TENON_ASSIGN_OR_RETURN(ToolList tools, Define(descriptor_set));
    from_file_ = std::make_shared<ToolList>(std::move(tools));
    return absl::OkStatus();
  }

  std::shared_ptr<const ToolList> Known() const override {
    return from_file_ ? from_file_ : catalog_.Known(server_.Connection());
  }

  Pending Discover(Loop& loop, Callback<Discovered> done) override {
    if (!from_file_) return catalog_.Discover(loop, std::move(done));
    return loop.Soon([this, done = std::move(done)]() mutable { done(from_file_); });
  }

  Pending Call(Loop& loop, const ToolInvocation& call, Callback<v1::ToolResult> done) override {
    const std::shared_ptr<const Route> route = RouteTo(call.tool.name);
    auto request = route->bindings.Apply(call.arguments_protobuf, call.context);
    if (!request.ok()) {
      return loop.Soon([fault = request.status(), done = std::move(done)]() mutable {
        done(ErrorResult(absl::StrCat("the tool was not called: ", fault.message())));
      });
    }
    return server_.Call(
        loop, call, route->path, *std::move(request),
        [this, route, done = std::move(done)](const GrpcServer::Answer& answer) mutable {
          done(answer.ok() ? ReadResponse(*route, *answer) : server_.Failure(answer.status()));
        });
  }

 private:
  using Routes = std::map<std::string, std::shared_ptr<const Route>>;

  // The config fixes the names, so a tool from an earlier list has a route too.
  std::shared_ptr<const Route> RouteTo(const std::string& tool) const {
    const std::lock_guard lock(mutex_);
    return routes_.at(tool);
  }

  Pending Fetch(Loop& home, Callback<absl::StatusOr<Listing>> done) override {
    std::vector<std::string> services;
    for (const v1::GrpcMethod& entry : config_.methods()) services.push_back(Split(entry).service);
    return Reflect(home, server_, services,
                   [this, done = std::move(done)](absl::StatusOr<std::string> files) mutable {
                     if (!files.ok()) return done(files.status());
                     done(server_.Listed(*std::move(files)));
                   });
  }

  absl::StatusOr<ToolList> Define(const std::string& descriptor_set) override {
    TENON_ASSIGN_OR_RETURN(const auto pool, TypePool::From(descriptor_set));
    ToolList tools;
    Routes routes;
    for (const v1::GrpcMethod& entry : config_.methods()) {
      absl::StatusOr<ToolDefinition> tool = DefineMethod(pool, entry, routes);
      if (!tool.ok()) return Within(entry.method(), tool.status());
      tools.push_back(*std::move(tool));
    }
    const std::lock_guard lock(mutex_);
    routes_.swap(routes);
    return tools;
  }

  absl::StatusOr<ToolDefinition> DefineMethod(const std::shared_ptr<const TypePool>& pool,
                                              const v1::GrpcMethod& entry, Routes& routes) const {
    const MethodName name = Split(entry);
    TENON_ASSIGN_OR_RETURN(const pb::MethodDescriptor* method, FindUnary(*pool, name));
    TENON_ASSIGN_OR_RETURN(const MessageType request,
                           MessageType::Find(pool, method->input_type()->full_name()));
    TENON_ASSIGN_OR_RETURN(MessageType response,
                           MessageType::Find(pool, method->output_type()->full_name()));

    ToolDefinition tool{.name = ToolName(entry), .description = entry.description()};
    if (tool.description.empty()) tool.description = CommentOf(*method);
    std::vector<std::string> bound;
    for (const auto& binding : entry.bind()) bound.push_back(binding.first);
    TENON_ASSIGN_OR_RETURN(tool.input, Shape::FromMessage(request, bound));
    TENON_ASSIGN_OR_RETURN(Bindings bindings, Bindings::From(request, entry.bind()));
    tool.idempotent =
        method->options().idempotency_level() != pb::MethodOptions::IDEMPOTENCY_UNKNOWN;
    TENON_RETURN_IF_ERROR(ApplySettings(config_, tool));
    if (entry.has_idempotent()) tool.idempotent = entry.idempotent();
    routes[tool.name] =
        std::make_shared<Route>(Route{absl::StrCat("/", name.service, "/", name.method),
                                      std::move(bindings), std::move(response)});
    return tool;
  }

  const v1::ToolSource config_;
  const GrpcServer server_;
  std::shared_ptr<const ToolList> from_file_;
  mutable std::mutex mutex_;
  Routes routes_;
  Catalog catalog_;
};

}  // namespace

MadeSource MakeGrpcMethodSource(const v1::ToolSource& config, const std::filesystem::path& base) {
  std::vector<std::string> names;
  for (const v1::GrpcMethod& entry : config.methods()) {
    const MethodName name = Split(entry);
    if (name.service.empty() || name.method.empty()) {
      return InvalidArgument("write the method \"", entry.method(), "\" as package.Service/Method");
    }
    names.push_back(ToolName(entry));
  }
  TENON_RETURN_IF_ERROR(CheckNamedTools(config, {names.begin(), names.end()}));
  TENON_ASSIGN_OR_RETURN(GrpcServer server, GrpcServer::From(config, base));
  auto source = std::make_shared<GrpcMethodSource>(config, std::move(server));
  if (config.has_types()) {
    TENON_ASSIGN_OR_RETURN(const std::string types, LoadDescriptorSet(config.types(), base));
    TENON_RETURN_IF_ERROR(source->UseTypes(types));
  }
  return source;
}

}  // namespace tenon::tools
