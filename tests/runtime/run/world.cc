#include "tests/runtime/run/world.h"

#include <gtest/gtest.h>

#include "runtime/json/document.h"

namespace tenon::test {
namespace {

// In every answer that must be rejected, and nowhere else.
constexpr char kMarker[] = "REJECTED";

std::minstd_rand DiceFor(uint64_t seed, uint64_t purpose) {
  uint64_t mixed = (seed * 0x9E3779B97F4A7C15) ^ (purpose * 0xBF58476D1CE4E5B9);
  mixed = (mixed ^ (mixed >> 31)) * 0x94D049BB133111EB;
  return std::minstd_rand(static_cast<uint32_t>(mixed >> 32));
}

uint32_t Roll(std::minstd_rand& dice, uint32_t sides) { return (dice() >> 8) % sides; }
bool OneIn(std::minstd_rand& dice, uint32_t sides) { return Roll(dice, sides) == 0; }

template <typename T>
T Pick(std::minstd_rand& dice, std::initializer_list<T> choices) {
  return choices.begin()[Roll(dice, choices.size())];
}

std::string RandomAnswer(std::minstd_rand& dice) {
  if (OneIn(dice, 2)) {
    return Pick(dice,
                {R"({"count":3})", R"({"count":3.0,"note":"é倉"})", "```json\n{\"count\":3}\n```"});
  }
  if (OneIn(dice, 8)) return R"({"count":"REJECTED","note":")" + std::string(2000, 'x') + "\"}";
  return Pick(dice, {R"({"count":"REJECTED"})", R"({"count":3,"REJECTED":1})", "REJECTED",
                     R"({"REJECTED)", R"({"count":3}{"REJECTED":3})", R"(["REJECTED"])", ""});
}

bool IsLast(const v1::RunEvent& event) {
  return event.has_response() || event.has_interaction() || event.has_blocked() ||
         event.has_error();
}

}  // namespace

World::World(uint64_t seed, Options options)
    : seed_(seed), options_(options), chaos_(DiceFor(seed, 1)) {
  Dice dice = DiceFor(seed, 2);
  plan_ = RandomPlan(dice);
  terms_ = {.live = OneIn(dice, 2), .include_messages = true, .may_pause = true};
  if (OneIn(dice, 8)) terms_.max_tokens = 10 * Roll(dice, 5);
  if (OneIn(dice, 8)) terms_.max_tool_calls = Roll(dice, 5);
  if (options.chaos && OneIn(chaos_, 4))
    terms_.deadline = now_ + std::chrono::seconds(Roll(chaos_, 90));
  checkpoint_ = NewState().SerializeAsString();
}

std::shared_ptr<const Plan> World::RandomPlan(Dice& dice) const {
  AgentSpec agent{.retrieves_first = OneIn(dice, 6),
                  .max_turns = 1 + Roll(dice, 6),
                  .answer_on_last_turn = OneIn(dice, 3),
                  .max_attempts = 1 + Roll(dice, 3),
                  .max_transport_attempts = 1 + Roll(dice, 3),
                  .max_parallel_tools = 1 + Roll(dice, 3)};
  for (uint32_t models = 1 + Roll(dice, 2); models > 0; --models) {
    const Abilities can{Pick(dice, {Dialect::kOpenAi, Dialect::kAnthropic, Dialect::kGemini}),
                        !OneIn(dice, 4),
                        OneIn(dice, 2),
                        true,
                        OneIn(dice, 2),
                        OneIn(dice, 2)};
    agent.models.push_back(
        {std::make_shared<PaperModel>("model", can), static_cast<v1::OutputMode>(Roll(dice, 6))});
  }
  while (OneIn(dice, 4)) {
    agent.guards.push_back({"guard",
                            Pick(dice, {v1::GUARDRAIL_STAGE_INPUT, v1::GUARDRAIL_STAGE_OUTPUT}),
                            !OneIn(dice, 3)});
  }
  ToolList tools;
  if (!OneIn(dice, 5)) {
    tools = {ToolNamed("look"), ToolNamed("depot.pay"), ToolNamed("send")};
    tools[0].idempotent = true;
    tools[1].needs_approval = options_.approvals;
  }
  return PlanOf(std::move(agent), std::move(tools), !OneIn(dice, 4));
}

v1::RunEvent World::Play() {
  Restart(checkpoint_, {});
  for (int steps = 0; steps < 2000; ++steps) {
    if (last_ && !last_->has_interaction()) {
      EXPECT_TRUE(run_->Advance(fact::Tick{}, kNever).events.empty());
      EXPECT_EQ(run_->NextWake(), kNever);
      return *last_;
    }
    if (last_) {
      Resume();
    } else if (options_.chaos && Disturb()) {
      continue;
    } else if (todo_.empty()) {
      EXPECT_NE(run_->NextWake(), kNever) << "the run waits for nothing";
      now_ = run_->NextWake();
      Feed(fact::Tick{});
    } else {
      if (options_.chaos) std::swap(todo_.front(), todo_[Roll(chaos_, todo_.size())]);
      const Action action = todo_.front();
      todo_.pop_front();
      Perform(action);
    }
  }
  ADD_FAILURE() << "the run never ended";
  return {};
}

void World::Restart(const std::string& saved, Decisions decisions) {
  v1::RunState state;
  ASSERT_TRUE(state.ParseFromString(saved));
  sequence_ = state.progress().sequence();
  requests_ = state.progress().usage().requests();
  ASSERT_EQ(CheckDecisions(state.progress(), plan_->toolbox(), decisions).ok(), !decisions.empty());
  todo_.clear();
  last_.reset();
  run_.emplace(plan_, std::move(state), terms_);
  Feed(fact::Start{std::move(decisions)});
}

void World::Resume() {
  Decisions decisions;
  for (const v1::ToolCall& call : last_->interaction().approvals()) {
    if (!decisions.empty() && OneIn(chaos_, 2)) continue;
    v1::Decision& decision = *decisions.Add();
    decision.set_call_id(call.id());
    if (options_.chaos && OneIn(chaos_, 3)) {
      decision.set_deny("No.");
    } else {
      decision.set_approve(true);
      approved_.insert(call.id());
    }
  }
  Restart(std::string(checkpoint_), std::move(decisions));
}

bool World::Disturb() {
  switch (Roll(chaos_, 60)) {
    case 0:
      Feed(fact::Abort{v1::ERROR_KIND_CANCELLED, "cancelled"});
      return true;
    case 1:
      Feed(fact::Steer{"Hurry."});
      return true;
    case 2:
      Feed(ResultOf(finished_.empty() ? "nobody" : *finished_.begin(), "0"));
      return true;
    case 3:
    case 4:
      now_ = std::min(now_ + std::chrono::seconds(61), run_->NextWake());
      Feed(fact::Tick{});
      return true;
    case 5:
    case 6:
      ++crashes_;
      Restart(std::string(checkpoint_), {});
      return true;
    default:
      return false;
  }
}

void World::Feed(Fact fact) {
  const bool was_done = run_->done();
  const Step step = run_->Advance(std::move(fact), now_);
  for (const v1::RunEvent& event : step.events) CheckEvent(event);
  if (step.checkpoint) checkpoint_ = state().SerializeAsString();
  EXPECT_EQ(run_->done(), last_.has_value());
  if (run_->done()) {
    EXPECT_TRUE(step.actions.empty() && (step.checkpoint || was_done));
    return todo_.clear();
  }
  for (const Action& action : step.actions) {
    if (action.kind == Action::Kind::kCancelTool) {
      std::erase(todo_, Action{Action::Kind::kCallTool, action.call_id});
    } else if (action.kind != Action::Kind::kCancelModel) {
      EXPECT_TRUE(step.checkpoint || action.kind != Action::Kind::kCallTool);
      requests_ += action.kind == Action::Kind::kCallModel;
      todo_.push_back(action);
    }
  }
  EXPECT_LE(todo_.size(), plan_->agent().max_parallel_tools);
}

void World::CheckEvent(const v1::RunEvent& event) {
  EXPECT_FALSE(last_) << "an event came after the last";
  EXPECT_EQ(event.sequence(), ++sequence_);
  EXPECT_LE(event.turn(), plan_->agent().max_turns);
  EXPECT_LE(event.attempt(), plan_->agent().max_attempts);
  if (plan_->output() != nullptr) {
    EXPECT_EQ(event.SerializeAsString().find(kMarker), std::string::npos) << event.DebugString();
  }
  if (event.has_tool_result()) {
    EXPECT_TRUE(finished_.insert(event.tool_result().call_id()).second);
  }
  if (event.has_response() && plan_->output() != nullptr) {
    const std::string& output = event.response().output_json();
    EXPECT_TRUE(output == R"({"count":3})" || output == R"({"count":3,"note":"é倉"})") << output;
  }
  if (event.has_response()) {
    Messages continued = event.response().messages();
    *continued.Add() = TextMessage(v1::ROLE_USER, "More.");
    EXPECT_EQ(CheckMessages(continued), absl::OkStatus());
    EXPECT_EQ(event.response().usage().requests(), requests_);
  }
  if (IsLast(event)) last_ = event;
}

void World::Perform(const Action& action) {
  Dice dice = DiceFor(seed_, 3 + action.guard + 16 * state().progress().requests());
  if (action.kind == Action::Kind::kCallModel) return PlayModel();
  if (action.kind == Action::Kind::kCallTool) return PlayTool(action.call_id);
  if (action.kind == Action::Kind::kRetrieve) return Feed(fact::Retrieved{{v1::Passage()}});
  const bool output = plan_->agent().guards[action.guard].stage == v1::GUARDRAIL_STAGE_OUTPUT;
  Feed(Verdict{
      OneIn(dice, 2) ? Verdict::Action::kAllow : static_cast<Verdict::Action>(Roll(dice, 4)),
      "A reason.", output ? RandomAnswer(dice) : "Rewritten."});
}

void World::PlayTool(const std::string& call_id) {
  const v1::OpenCall* open = run_->RunningCall(call_id);
  ASSERT_NE(open, nullptr);
  const ToolDefinition& tool = *plan_->toolbox().Find(open->call().name())->definition;
  EXPECT_EQ(open->call().arguments_json(), R"({"count":1})");
  EXPECT_FALSE(finished_.contains(call_id)) << "a finished call ran again";
  EXPECT_TRUE(started_.insert(call_id).second || (tool.idempotent && crashes_ > 0));
  EXPECT_TRUE(!tool.needs_approval || approved_.contains(call_id));
  if (options_.chaos && OneIn(chaos_, 6)) return;  // It hangs.
  Dice dice = DiceFor(seed_, std::hash<std::string>()(call_id));
  Feed(ResultOf(call_id, Pick(dice, {"1", R"("text")", "{broken", ""})));
}

void World::PlayModel() {
  const uint32_t number = state().progress().requests();
  Dice dice = DiceFor(seed_, 1000 + number);
  const ModelRequest request = run_->Request();
  Messages sent;
  for (const v1::Message* message : request.messages) *sent.Add() = *message;
  if (!sent.rbegin()->parts().empty() && sent.rbegin()->role() == v1::ROLE_ASSISTANT) {
    *sent.Add() = TextMessage(v1::ROLE_USER, "The provider paused the turn.");
  }
  EXPECT_EQ(CheckMessages(sent), absl::OkStatus());
  ModelReply reply = RandomReply(dice, request);

  Feed(fact::ModelSent{});
  ModelDelta delta{.text = TextOf(reply.message)};
  for (const v1::Part& part : reply.message.parts()) {
    if (!part.has_tool_call() || !delta.first_call_name.empty()) continue;
    delta.first_call_name = part.tool_call().name();
    delta.first_call_arguments = part.tool_call().arguments_json();
  }
  if (OneIn(dice, 2)) Feed(fact::ModelSpoke{&delta});
  if (run_->done() || state().progress().requests() != number) return;
  if (OneIn(dice, 20)) return;  // It stalls.
  if (!OneIn(dice, 6)) return Feed(std::move(reply));
  // Stepping down is remembered by the plan and not by the run, so it is left to chaos.
  const auto kind = static_cast<ModelFailure::Kind>(OneIn(dice, 2) ? 0 : Roll(dice, 4));
  const bool tame = !options_.chaos && kind == ModelFailure::Kind::kModeRejected;
  Feed(ModelFailure{tame ? ModelFailure::Kind::kTransient : kind, "It failed."});
}

ModelReply World::RandomReply(Dice& dice, const ModelRequest& request) const {
  std::vector<std::pair<std::string, std::string>> calls;
  const bool has_answer_tool =
      !request.tools.empty() && request.tools.back().name == "final_answer";
  for (uint32_t count = OneIn(dice, 2) ? 1 + Roll(dice, 4) : 0; count > 0; --count) {
    calls.emplace_back(WireName(Pick(dice, {"look", "depot.pay", "send", "no such tool"})),
                       OneIn(dice, 4) ? Pick(dice, {"", R"({"count":)", "[]", R"({"count":"1"})"})
                                      : R"({"count":1})");
  }
  std::string text = calls.empty() ? "" : Pick(dice, {"", "Let me look."});
  if (has_answer_tool && (calls.empty() ? !OneIn(dice, 5) : OneIn(dice, 5))) {
    do calls.emplace_back("final_answer", RandomAnswer(dice));
    while (OneIn(dice, 6));
  } else if (calls.empty()) {
    text = RandomAnswer(dice);
  }
  const StopReason stop =
      OneIn(dice, 6) ? static_cast<StopReason>(Roll(dice, 5)) : StopReason::kEnd;
  ModelReply reply = ReplyOf(stop == StopReason::kPaused ? "Searching." : text, calls);
  reply.stop = stop;
  if (OneIn(dice, 3)) reply.message.add_parts()->mutable_provider_data()->set_data_json("{}");
  return reply;
}

}  // namespace tenon::test
