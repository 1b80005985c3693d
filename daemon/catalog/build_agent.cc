#include "daemon/catalog/build_agent.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "daemon/catalog/lookup.h"
#include "runtime/json/document.h"
#include "runtime/run/interaction.h"
#include "runtime/run/output_modes.h"

namespace tenon {
namespace {

constexpr char kConfigOnly[] = "only the config file may name an address, a file or a key";

uint32_t Or(uint32_t value, uint32_t otherwise) { return value == 0 ? otherwise : value; }

void CheckSettings(const v1::ModelSettings& settings, bool configured,
                   const ProblemSink& problems) {
  constexpr std::array<std::string_view, 8> kEfforts = {"",       "none", "minimal", "low",
                                                        "medium", "high", "xhigh",   "max"};
  if (!std::isfinite(settings.temperature()) || settings.temperature() < 0) {
    (problems / "temperature").Add("it must be zero or more");
  }
  if (std::ranges::find(kEfforts, settings.reasoning_effort()) == kEfforts.end()) {
    (problems / "reasoning_effort")
        .Add("it must be none, minimal, low, medium, high, xhigh or max");
  }
  if (!configured && (!settings.options_json().empty() || !settings.headers().empty())) {
    problems.Add("only the config file may set options and headers");
  } else if (json::Document options;
             !settings.options_json().empty() &&
             !(options.Parse(settings.options_json()).ok() && options.root().is_object())) {
    (problems / "options_json").Add("it must be an object");
  }
}

// `Entry` is an agent or a fallback.
template <typename Entry>
ModelChoice Choose(const Entry& entry, bool configured, const Resources& resources,
                   const ProblemSink& problems) {
  ModelChoice choice{.mode = entry.output_mode(), .settings = entry.settings()};
  CheckSettings(entry.settings(), configured, problems / "settings");
  if (!v1::OutputMode_IsValid(entry.output_mode())) (problems / "output_mode").Add("unknown mode");
  const auto provider = resources.FindProvider(entry.provider());
  if (!(problems / "provider").Check(provider.status())) return choice;
  const auto model = (*provider)->GetModel(entry.model());
  if ((problems / "model").Check(model.status())) choice.model = *model;
  return choice;
}

AgentSpec SpecOf(const v1::Agent& agent, bool configured, const Resources& resources,
                 const ProblemSink& problems) {
  constexpr uint32_t kDefaultAttempts = 3;
  AgentSpec spec{.instructions = agent.instructions()};
  spec.max_turns = Or(agent.max_turns(), spec.max_turns);
  spec.answer_on_last_turn = agent.answer_on_last_turn();
  if (agent.has_retries()) spec.max_attempts = Or(agent.retries().max_attempts(), kDefaultAttempts);
  spec.max_transport_attempts = Or(agent.transport_retries().max_attempts(), kDefaultAttempts);
  spec.finish_doomed_answers = agent.finish_doomed_answers();
  spec.max_parallel_tools = Or(agent.max_parallel_tools(), spec.max_parallel_tools);
  spec.first_token_timeout = FromProto(agent.timeouts().first_token(), spec.first_token_timeout);
  spec.idle_timeout = FromProto(agent.timeouts().idle(), spec.idle_timeout);
  spec.total_timeout = FromProto(agent.timeouts().total(), spec.total_timeout);

  spec.models.push_back(Choose(agent, configured, resources, problems));
  for (int i = 0; i < agent.fallbacks_size(); ++i) {
    ModelChoice& choice = spec.models.emplace_back(
        Choose(agent.fallbacks(i), configured, resources, problems / "fallbacks" / i));
    if (agent.fallbacks(i).has_settings()) continue;
    // Options and headers are meant for one vendor, and may hold its secrets.
    choice.settings = agent.settings();
    choice.settings.clear_options_json();
    choice.settings.clear_headers();
  }
  return spec;
}

void AddGuardrails(const Resources& resources, const ProblemSink& problems, Agent& agent,
                   AgentSpec& spec) {
  for (int i = 0; i < agent.definition.guardrails_size(); ++i) {
    const v1::Guardrail& entry = agent.definition.guardrails(i);
    if (entry.has_grpc() && !agent.configured) {
      (problems / i).Add(kConfigOnly);
      continue;
    }
    const auto guardrail = Guardrail::Make(entry, resources.base());
    if (!(problems / i).Check(guardrail.status())) continue;
    agent.guardrails.push_back(*guardrail);
    spec.guards.push_back(
        {GuardrailName(entry), entry.stage(), entry.mode() != v1::GUARDRAIL_MODE_OBSERVE});
  }
}

void AddRetrieval(const Resources& resources, const ProblemSink& problems, Agent& agent) {
  if (resources.collections() == nullptr) return;
  for (int i = 0; i < agent.definition.retrieval_size(); ++i) {
    const v1::Retrieval& entry = agent.definition.retrieval(i);
    if (!agent.configured &&
        (!entry.grpc().empty() || entry.has_tls() || !entry.token_env().empty())) {
      (problems / i).Add(kConfigOnly);
      continue;
    }
    const auto retriever = Retriever::Make(entry, resources.collections(), resources.base());
    if (!(problems / i).Check(retriever.status())) continue;
    if (entry.mode() == v1::RETRIEVAL_MODE_TOOL) {
      agent.tools.push_back({.group = SearchTool(entry), .retriever = *retriever});
    } else {
      agent.retrievers.push_back(*retriever);
    }
  }
}

// Finds at load what every run's plan would.
void CheckModes(const AgentSpec& spec, const ProblemSink& problems) {
  for (int i = 0; i < std::ssize(spec.models); ++i) {
    if (spec.models[i].model == nullptr) continue;
    ((i == 0 ? problems : problems / "fallbacks" / (i - 1)) / "output_mode")
        .Check(CheckModeWithTools(spec.models[i]));
  }
}

}  // namespace

ShapeOptions OutputOptions(const v1::Agent& definition) {
  if (definition.schema_profile() == v1::SCHEMA_PROFILE_UNSPECIFIED) return {};
  return {.profile = definition.schema_profile()};
}

std::shared_ptr<const Agent> BuildAgent(v1::Agent definition, bool configured,
                                        const Resources& resources, const ProblemSink& problems) {
  auto agent = std::make_shared<Agent>();
  agent->definition = std::move(definition);
  agent->configured = configured;
  const v1::Agent& source = agent->definition;

  AgentSpec spec = SpecOf(source, configured, resources, problems);
  AddGuardrails(resources, problems / "guardrails", *agent, spec);

  if (source.has_output_schema()) {
    const auto shape = Shape::From(source.output_schema(), OutputOptions(source));
    if ((problems / "output_schema").Check(shape.status())) agent->output = *shape;
  }
  for (int i = 0; i < source.tools_size(); ++i) {
    auto binding = resources.Bind(source.tools(i), configured);
    if ((problems / "tools" / i).Check(binding.status()))
      agent->tools.push_back(*std::move(binding));
  }
  AddRetrieval(resources, problems / "retrieval", *agent);
  spec.retrieves_first = !agent->retrievers.empty();
  if (source.ask_user()) agent->tools.push_back({.group = QuestionTools()});
  if (agent->output && !agent->tools.empty()) CheckModes(spec, problems);
  agent->spec = std::make_shared<const AgentSpec>(std::move(spec));
  return agent;
}

}  // namespace tenon
