#include "daemon/catalog/resources.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "daemon/tools/sources.h"
#include "runtime/base/status.h"

namespace tenon {
namespace {

constexpr char kPromptSchema[] =
    R"({"type":"object","properties":{"prompt":{"type":"string","description":)"
    R"("The whole task. The agent sees nothing else."}},"required":["prompt"],)"
    R"("additionalProperties":false})";

// Stands in for the name of a source that has none. It must not reveal an address to the model.
std::string DefaultName(const v1::ToolSource& entry) {
  return absl::StrCat(
      "tools_", Absl(Head(Fingerprint(absl::StrCat(entry.grpc(), entry.mcp().SerializeAsString(),
                                                   entry.exec().SerializeAsString())),
                          4)));
}

}  // namespace

Resources::Resources(const v1::Config& config, std::filesystem::path base,
                     std::shared_ptr<sql::Database> database, const ProblemSink& problems)
    : config_(config), base_(std::move(base)) {
  const auto collections = Collections::Make(config.collections(), std::move(database), base_);
  if ((problems / "collections").Check(collections.status())) collections_ = *collections;
  for (auto [name, provider] : config.providers()) {
    if (provider.kind().empty()) provider.set_kind(name);
    const auto& made = providers_[name] = MakeProvider(name, provider, base_);
    (problems / "providers" / name).Check(made.status());
  }
  for (auto [name, entry] : config.tools()) {
    if (entry.name().empty()) entry.set_name(name);
    const auto& bound = tools_[name] =
        entry.has_use() ? InvalidArgument("`use` belongs in an agent's tools") : Bind(entry, true);
    (problems / "tools" / name).Check(bound.status());
  }
}

absl::StatusOr<std::shared_ptr<Provider>> Resources::FindProvider(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = providers_.find(name); found != providers_.end()) {
    if (found->second.ok() || !config_.providers().contains(name)) return found->second;
    return InvalidArgument("the provider \"", name, "\" has an error of its own");
  }
  const std::span<const std::string_view> kinds = ProviderKinds();
  if (std::ranges::find(kinds, name) == kinds.end()) {
    const std::vector<std::string> names(kinds.begin(), kinds.end());
    return InvalidArgument(
        name.empty() ? "a provider is needed" : absl::StrCat("unknown provider \"", name, "\""),
        SuggestKey(name, config_.providers(), {kinds.begin(), kinds.end()}),
        "; use a name from `providers`, or one of ", absl::StrJoin(names, ", "));
  }
  v1::Provider provider;
  provider.set_kind(name);
  return providers_[name] = MakeProvider(name, provider, base_);
}

absl::StatusOr<ToolBinding> Resources::Bind(const v1::ToolSource& entry, bool trusted) const {
  if (entry.has_use()) {
    v1::ToolSource settings = entry;
    settings.clear_use();
    if (settings.ByteSizeLong() > 0) {
      return InvalidArgument("`use` takes no other key; settings go with the entry that it names");
    }
    const auto found = tools_.find(entry.use());
    if (found == tools_.end()) {
      return InvalidArgument("the config file's `tools` has no \"", entry.use(), "\"",
                             SuggestKey(entry.use(), tools_));
    }
    if (found->second.ok()) return found->second;
    return InvalidArgument("the tools \"", entry.use(), "\" have an error of their own");
  }
  if (entry.has_agent()) return BindAgent(entry);
  if (!trusted) {
    return InvalidArgument(
        "only the config file may name commands and addresses; refer to its `tools` with `use`");
  }
  ToolBinding binding{.group = {entry.name().empty() ? DefaultName(entry) : entry.name()}};
  TENON_ASSIGN_OR_RETURN(binding.source, MakeToolSource(entry, base_));
  return binding;
}

absl::StatusOr<ToolBinding> Resources::BindAgent(const v1::ToolSource& entry) const {
  TENON_RETURN_IF_ERROR(CheckAgentEntry(entry));
  ToolDefinition tool{.name = entry.name().empty() ? entry.agent() : entry.name(),
                      .description = entry.description(),
                      // The agent's own time-outs apply, unless the entry has one.
                      .timeout = std::chrono::hours(24 * 365)};
  if (const auto target = config_.agents().find(entry.agent());
      tool.description.empty() && target != config_.agents().end()) {
    tool.description = target->second.description();
  }
  TENON_ASSIGN_OR_RETURN(tool.input, entry.has_input_schema() ? Shape::From(entry.input_schema())
                                                              : Shape::FromJson(kPromptSchema));
  TENON_RETURN_IF_ERROR(ApplySettings(entry, tool));
  return ToolBinding{
      .group = {"agent", std::make_shared<const ToolList>(ToolList{std::move(tool)})},
      .agent_id = entry.agent(),
      .passes_arguments = entry.has_input_schema()};
}

}  // namespace tenon
