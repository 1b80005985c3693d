#include "daemon/tools/definition.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "daemon/tools/sources.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/json/document.h"
#include "runtime/json/writer.h"
#include "runtime/shape/shape.h"

namespace tenon {
namespace {

constexpr std::string_view kNoArguments =
    R"({"type":"object","properties":{},"additionalProperties":false})";

absl::Status Assign(std::shared_ptr<const Shape>& target,
                    absl::StatusOr<std::shared_ptr<const Shape>> shape, absl::string_view what,
                    const std::string& tool) {
  if (!shape.ok()) return Within(absl::StrCat(what, " of tool \"", tool, "\""), shape.status());
  target = *std::move(shape);
  return absl::OkStatus();
}

// `Settings` is a ToolSource or a ToolOverride.
template <typename Settings>
absl::Status ApplyShared(const Settings& settings, ToolDefinition& tool) {
  tool.timeout = FromProto(settings.timeout(), tool.timeout);
  if (settings.approval() != v1::APPROVAL_UNSPECIFIED) {
    tool.needs_approval = settings.approval() != v1::APPROVAL_NONE;
  }
  if (!settings.has_result_schema()) return absl::OkStatus();
  return Assign(tool.result, Shape::From(settings.result_schema()), "the result schema", tool.name);
}

}  // namespace

absl::StatusOr<ToolDefinition> DefineTool(const v1::Tool& tool) {
  if (tool.name().empty()) return InvalidArgument("a tool has no name");
  ToolDefinition defined{.name = tool.name(), .description = tool.description()};
  defined.timeout = FromProto(tool.timeout(), defined.timeout);
  defined.needs_approval = tool.approval() > v1::APPROVAL_NONE;
  defined.idempotent = tool.idempotent();
  const ShapeOptions lenient{.profile = v1::SCHEMA_PROFILE_LENIENT};
  const std::string_view input = tool.input_schema_json();
  TENON_RETURN_IF_ERROR(Assign(defined.input,
                               Shape::FromJson(input.empty() ? kNoArguments : input, lenient),
                               "the input schema", tool.name()));
  if (!tool.result_schema_json().empty()) {
    TENON_RETURN_IF_ERROR(Assign(defined.result,
                                 Shape::FromJson(tool.result_schema_json(), lenient),
                                 "the result schema", tool.name()));
  }
  return defined;
}

absl::Status ApplySettings(const v1::ToolSource& config, ToolDefinition& tool) {
  TENON_RETURN_IF_ERROR(ApplyShared(config, tool));
  if (config.idempotent()) tool.idempotent = true;
  if (config.max_result_bytes() != 0) tool.max_result_bytes = config.max_result_bytes();
  if (config.oversize() != v1::OVERSIZE_UNSPECIFIED) {
    tool.cut_oversize = config.oversize() == v1::OVERSIZE_CUT;
  }
  const auto found = config.overrides().find(tool.name);
  if (found == config.overrides().end()) return absl::OkStatus();
  const v1::ToolOverride& own = found->second;
  if (!own.description().empty()) tool.description = own.description();
  if (own.has_idempotent()) tool.idempotent = own.idempotent();
  return ApplyShared(own, tool);
}

namespace tools {

size_t ReadLimit(size_t max_result_bytes) { return std::max(max_result_bytes, size_t{64} << 20); }

Duration ConnectTimeout(const v1::ToolSource& config) {
  return FromProto(config.connect_timeout(), std::chrono::seconds(5));
}

std::string ServerName(const v1::ToolSource& config) {
  if (!config.name().empty()) return config.name();
  if (config.has_grpc()) return config.grpc();
  if (config.mcp().has_command()) return config.mcp().command().argv(0);
  // The host alone: hosted servers put keys in the path as well as in the query.
  std::string_view host = config.mcp().url();
  host.remove_prefix(host.find("//") + 2);
  host = host.substr(0, host.find_first_of("/?#"));
  return std::string(host.substr(host.rfind('@') + 1));
}

absl::Status CheckNamedTools(const v1::ToolSource& config, std::vector<std::string_view> names) {
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    return InvalidArgument("two tools are named \"", Absl(*twice), "\"");
  }
  const auto check = [&](const char* key, const std::string& name) {
    if (std::ranges::binary_search(names, std::string_view(name))) return absl::OkStatus();
    return InvalidArgument("`", key, "` names \"", name, "\", but there is no such tool",
                           DidYouMean(name, names));
  };
  for (const std::string& name : config.allow()) TENON_RETURN_IF_ERROR(check("allow", name));
  for (const auto& entry : config.overrides()) {
    TENON_RETURN_IF_ERROR(check("overrides", entry.first));
  }
  return absl::OkStatus();
}

absl::StatusOr<ToolList> DefineTools(const v1::ToolSource& config,
                                     const google::protobuf::RepeatedPtrField<v1::Tool>& offered) {
  std::vector<std::string_view> names;
  for (const v1::Tool& tool : offered) names.emplace_back(tool.name());
  TENON_RETURN_IF_ERROR(CheckNamedTools(config, std::move(names)));
  const absl::flat_hash_set<std::string> allowed(config.allow().begin(), config.allow().end());
  ToolList tools;
  for (const v1::Tool& tool : offered) {
    if (!allowed.empty() && !allowed.contains(tool.name())) continue;
    TENON_ASSIGN_OR_RETURN(ToolDefinition defined, DefineTool(tool));
    TENON_RETURN_IF_ERROR(ApplySettings(config, defined));
    tools.push_back(std::move(defined));
  }
  return tools;
}

std::string ContextJson(const ToolInvocation& call) {
  std::string context;
  json::Writer writer(context);
  writer.BeginObject();
  for (const auto& [key, value] :
       std::map<std::string, std::string>(call.context.begin(), call.context.end())) {
    writer.Key(key).String(value);
  }
  writer.EndObject();
  return context;
}

v1::ToolResult ErrorResult(std::string error) {
  v1::ToolResult result;
  result.set_error(std::move(error));
  return result;
}

std::string TextAsJson(std::string_view text) {
  json::Document document;
  if (document.Parse(text).ok()) return json::ToText(document.root());
  return json::Quote(ToUtf8(text));
}

}  // namespace tools
}  // namespace tenon
