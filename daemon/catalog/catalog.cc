#include "daemon/catalog/catalog.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "daemon/catalog/build_agent.h"
#include "runtime/base/status.h"

namespace tenon {
namespace {

constexpr size_t kMaxAgents = 10000;
// Each entry is built into something far larger than itself, or has an error of its own.
constexpr int kMaxEntries = 1000;

absl::Status InConfigFile(const std::string& id) {
  return absl::FailedPreconditionError(
      absl::StrCat("the agent \"", id, "\" belongs to the config file"));
}

void HideOptions(v1::ModelSettings& settings) {
  settings.clear_options_json();
  settings.clear_headers();
}

}  // namespace

Catalog::Catalog(const v1::Config& config, const std::filesystem::path& base,
                 std::shared_ptr<sql::Database> database, std::vector<ConfigProblem>& problems)
    : resources_(config, base, std::move(database), ProblemSink(problems)) {
  const ProblemSink agents = ProblemSink(problems) / "agents";
  for (auto [id, definition] : config.agents()) {
    definition.set_id(id);
    agents_[id] = BuildAgent(std::move(definition), true, resources_, agents / id);
  }
  for (const auto& [id, agent] : agents_) CheckCallees(*agent, agents / id);
}

void Catalog::CheckCallees(const Agent& agent, const ProblemSink& problems) const {
  for (const ToolBinding& binding : agent.tools) {
    if (binding.source || binding.retriever || binding.group.questions) continue;
    if (binding.agent_id.empty()) {
      (problems / "tools").Add("`agent` needs an agent's id");
    } else if (binding.agent_id != agent.definition.id()) {
      (problems / "tools").Check(Find(binding.agent_id).status());
    }
  }
}

Catalog::Found Catalog::Find(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = agents_.find(id); found != agents_.end()) return found->second;
  if (!id.empty()) {
    return absl::NotFoundError(absl::StrCat("no agent \"", id, "\"", SuggestKey(id, agents_)));
  }
  if (agents_.size() == 1) return agents_.begin()->second;
  return InvalidArgument("name an agent: there are ", agents_.size());
}

Catalog::Found Catalog::Inline(const v1::Agent& definition) const {
  if (std::max({definition.tools_size(), definition.fallbacks_size(), definition.guardrails_size(),
                definition.retrieval_size()}) > kMaxEntries) {
    return InvalidArgument(
        "an agent's tools, fallbacks, guardrails and retrieval each have a limit of ", kMaxEntries,
        " entries");
  }
  std::string key = definition.SerializeAsString();
  if (auto agent = inline_.Find(key)) return agent;

  std::vector<ConfigProblem> problems;
  auto agent = BuildAgent(definition, false, resources_, ProblemSink(problems));
  CheckCallees(*agent, ProblemSink(problems));
  // A compiled schema is many times its text.
  const size_t schema_bytes = agent->output ? 16 * agent->output->json().size() : 0;
  if (problems.empty()) return inline_.Add(std::move(key), std::move(agent), schema_bytes);
  return InvalidArgument(
      absl::StrJoin(problems, "; ", [](std::string* out, const ConfigProblem& problem) {
        absl::StrAppend(out, absl::StrJoin(problem.path, "."), ": ", problem.message);
      }));
}

absl::Status Catalog::Register(const v1::Agent& definition) {
  if (definition.id().empty()) return InvalidArgument("the agent needs an id");
  if (config().agents().contains(definition.id())) return InConfigFile(definition.id());
  TENON_ASSIGN_OR_RETURN(auto agent, Inline(definition));
  const std::lock_guard lock(mutex_);
  if (agents_.size() >= kMaxAgents && !agents_.contains(definition.id())) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the limit of ", kMaxAgents, " agents is reached"));
  }
  agents_[definition.id()] = std::move(agent);
  return absl::OkStatus();
}

absl::Status Catalog::Delete(const std::string& id) {
  if (config().agents().contains(id)) return InConfigFile(id);
  const std::lock_guard lock(mutex_);
  if (agents_.erase(id) == 0) return absl::NotFoundError(absl::StrCat("no agent \"", id, "\""));
  return absl::OkStatus();
}

void Catalog::KeepRegistered(const Catalog& earlier, const ProblemSink& problems) {
  for (const std::shared_ptr<const Agent>& agent : earlier.List()) {
    const std::string& id = agent->definition.id();
    if (agent->configured || config().agents().contains(id)) continue;
    std::vector<ConfigProblem> faults;
    agents_[id] = BuildAgent(agent->definition, false, resources_, ProblemSink(faults));
    for (const ConfigProblem& fault : faults) {
      problems.Add(absl::StrCat("the registered agent \"", id, "\" would break: ", fault.message));
    }
  }
}

std::vector<std::shared_ptr<const Agent>> Catalog::List() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<const Agent>> agents;
  for (const auto& [id, agent] : agents_) agents.push_back(agent);
  return agents;
}

v1::Agent PublicDefinition(const Agent& agent) {
  v1::Agent definition = agent.definition;
  if (!agent.configured) return definition;
  if (definition.has_settings()) HideOptions(*definition.mutable_settings());
  for (v1::Fallback& fallback : *definition.mutable_fallbacks()) {
    if (fallback.has_settings()) HideOptions(*fallback.mutable_settings());
  }
  for (v1::ToolSource& tool : *definition.mutable_tools()) {
    if (tool.has_use() || tool.has_agent()) continue;
    const v1::ToolSource whole = std::exchange(tool, {});
    tool.set_name(whole.name());
    tool.set_description(whole.description());
  }
  for (v1::Guardrail& guardrail : *definition.mutable_guardrails()) {
    if (guardrail.has_grpc()) guardrail.set_grpc("");
    guardrail.clear_tls();
  }
  for (v1::Retrieval& retrieval : *definition.mutable_retrieval()) {
    retrieval.clear_grpc();
    retrieval.clear_tls();
    retrieval.clear_token_env();
    retrieval.clear_documents();
  }
  return definition;
}

}  // namespace tenon
