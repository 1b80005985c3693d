#include "tenon/v1/schema_service.grpc.pb.h"

#include "daemon/server/front_desk.h"
#include "daemon/server/screened_service.h"
#include "daemon/server/services.h"
#include "providers/registry/registry.h"
#include "runtime/base/status.h"
#include "runtime/json/document.h"
#include "runtime/shape/shape.h"

namespace tenon {
namespace {

using Context = FrontDesk::Context;
using Unary = grpc::ServerUnaryReactor;

absl::Status Handle(const v1::CheckRequest& request, v1::CheckResponse& response) {
  std::vector<schema::Problem> problems;
  const auto shape = Shape::From(request.schema(), {request.profile()}, &problems);
  if (!shape.ok() && problems.empty())
    problems.push_back({"", std::string(shape.status().message())});
  response.set_valid(shape.ok());
  for (schema::Problem& problem : problems) {
    v1::SchemaProblem& out = *response.add_problems();
    out.set_pointer(std::move(problem.pointer));
    out.set_message(std::move(problem.message));
  }
  return absl::OkStatus();
}

absl::Status Handle(const v1::AdaptRequest& request, v1::AdaptResponse& response) {
  TENON_ASSIGN_OR_RETURN(const Dialect dialect, DialectOf(request.provider()));
  TENON_ASSIGN_OR_RETURN(const auto shape, Shape::From(request.schema(), {request.profile()}));
  response.set_reason(shape->For(dialect).obstacle());
  response.set_strict(response.reason().empty());
  const WireSchema& wire = shape->For(response.strict() ? dialect : Dialect::kLoose);
  response.set_schema_json(wire.json());
  response.mutable_notes()->Add(wire.notes().begin(), wire.notes().end());
  return absl::OkStatus();
}

absl::Status Handle(const v1::ValidateRequest& request, v1::ValidateResponse& response) {
  TENON_ASSIGN_OR_RETURN(
      const auto shape,
      Shape::From(request.schema(), {request.profile(), !request.ignore_formats()}));
  json::Document value;
  const absl::Status parsed = value.Parse(request.value_json());
  std::vector<schema::Violation> violations;
  if (parsed.ok()) {
    violations = shape->Validate(value.root());
  } else {
    violations.push_back({.keyword = "json", .message = std::string(parsed.message())});
  }
  response.set_valid(violations.empty());
  for (schema::Violation& violation : violations) {
    v1::Violation& out = *response.add_violations();
    out.set_pointer(std::move(violation.pointer));
    out.set_keyword(std::move(violation.keyword));
    out.set_message(std::move(violation.message));
  }
  return absl::OkStatus();
}

class SchemaService final : public ScreenedService<SchemaService, v1::SchemaService> {
 public:
  explicit SchemaService(const FrontDesk& desk) : desk_(desk) {
    Route("Check", &SchemaService::Check);
    Route("Adapt", &SchemaService::Adapt);
    Route("Validate", &SchemaService::Validate);
  }

  Unary* Check(Context* context, const v1::CheckRequest* request, v1::CheckResponse* response) {
    return Serve(context, request, response);
  }
  Unary* Adapt(Context* context, const v1::AdaptRequest* request, v1::AdaptResponse* response) {
    return Serve(context, request, response);
  }
  Unary* Validate(Context* context, const v1::ValidateRequest* request,
                  v1::ValidateResponse* response) {
    return Serve(context, request, response);
  }

 private:
  // Even a short pattern can take long, and gRPC's thread serves every other call.
  template <typename Request, typename Response>
  Unary* Serve(Context* context, const Request* request, Response* response) {
    return desk_.Compute(context, [=](const Caller&) { return Handle(*request, *response); });
  }

  const FrontDesk& desk_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeSchemaService(const FrontDesk& desk) {
  return std::make_unique<SchemaService>(desk);
}

}  // namespace tenon
