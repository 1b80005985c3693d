#include "runtime/run/run.h"

#include <gmock/gmock.h>

#include "runtime/base/text.h"
#include "runtime/run/repair.h"
#include "tests/runtime/run/harness.h"

namespace tenon::test {
namespace {

using std::chrono::seconds;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Kind = Action::Kind;

constexpr Instant kStart{seconds(1000)};
constexpr char kOne[] = R"({"count":1})";

TEST(RunSteps, TimeOutsFollowTheRequestAndNotTheQueue) {
  tenon::Run run(PlanOf({}, {}, false), NewState(), {});
  run.Advance(fact::Start{}, kStart);
  EXPECT_EQ(run.NextWake(), kNever);

  run.Advance(fact::ModelSent{}, kStart + seconds(5));
  EXPECT_EQ(run.NextWake(), kStart + seconds(125));
  const ModelDelta delta{.text = "a"};
  run.Advance(fact::ModelSpoke{&delta}, kStart + seconds(10));
  EXPECT_EQ(run.NextWake(), kStart + seconds(70));

  EXPECT_THAT(run.Advance(fact::Tick{}, kStart + seconds(69)).actions, IsEmpty());
  const Step step = run.Advance(fact::Tick{}, kStart + seconds(70));
  EXPECT_THAT(step.actions, ElementsAre(Action{Kind::kCancelModel}));
  EXPECT_THAT(step.events.back().transport_retry().reason(), HasSubstr("stalled for 1m"));
}

TEST(RunSteps, BackOffDoublesToEightSecondsLessAQuarterAtMost) {
  tenon::Run run(PlanOf({.max_transport_attempts = 8}, {}, false), NewState(), {});
  Instant now = kStart;
  run.Advance(fact::Start{}, now);
  for (const int full_ms : {500, 1000, 2000, 4000, 8000, 8000}) {
    run.Advance(ModelFailure{}, now);
    const auto waited = std::chrono::ceil<std::chrono::milliseconds>(run.NextWake() - now).count();
    EXPECT_LE(waited, full_ms);
    EXPECT_GE(waited, full_ms * 3 / 4);
    now = run.NextWake();
    EXPECT_THAT(run.Advance(fact::Tick{}, now).actions, ElementsAre(Action{Kind::kCallModel}));
  }
}

TEST(RunSteps, AResultAfterItsTimeOutIsIgnored) {
  tenon::Run run(PlanOf({}, {ToolNamed("look")}, false), NewState(), {});
  run.Advance(fact::Start{}, kStart);
  const std::string id = run.Advance(ReplyOf("", {{"look", kOne}}), kStart).actions.at(0).call_id;

  EXPECT_THAT(run.Advance(fact::Tick{}, kStart + seconds(60)).actions,
              ElementsAre(Action{Kind::kCancelTool, id}, Action{Kind::kCallModel}));
  EXPECT_THAT(run.Advance(ResultOf(id, "1"), kStart + seconds(61)).events, IsEmpty());
  EXPECT_THAT(run.Request().messages.back()->parts(0).tool_result().error(),
              HasSubstr("timed out"));
}

TEST(RunSteps, ACorrectionStaysOnlyBeforeASignedReplyAndIsNeverExported) {
  for (const bool is_signed : {false, true}) {
    tenon::Run run(PlanOf({.max_attempts = 2}, {ToolNamed("look")}, true), NewState(),
                   {.include_messages = true});
    run.Advance(fact::Start{}, kStart);
    run.Advance(ReplyOf("WRONG"), kStart);
    ModelReply calling = ReplyOf("", {{"look", kOne}});
    if (is_signed) calling.message.mutable_parts(0)->mutable_provider_data()->set_data_json("1");
    const std::string id = run.Advance(calling, kStart).actions.at(0).call_id;
    run.Advance(ResultOf(id, "1"), kStart);

    EXPECT_EQ(run.Request().messages.size(), is_signed ? 5U : 3U);
    const v1::Response response = run.Advance(ReplyOf(kOne), kStart).events.back().response();
    ASSERT_EQ(response.messages_size(), 4);
    EXPECT_FALSE(response.messages(1).parts(0).has_provider_data());
  }
}

TEST(Repair, APreviewIsBoundedAndCutsNoCharacter) {
  for (const std::string shift : {"", "a", "ab"}) {
    std::string text = shift;
    for (int i = 0; i < 5000; ++i) text += "倉";
    const std::string preview = Preview(text + "END" + shift);
    EXPECT_LE(preview.size(), kPreviewBytes);
    EXPECT_TRUE(IsUtf8(preview));
    EXPECT_TRUE(preview.ends_with("END" + shift));
  }
}

TEST(History, MessagesThatAProviderWouldRefuseAreNamed) {
  const auto problem = [](const std::vector<v1::Message>& list) {
    return std::string(CheckMessages({list.begin(), list.end()}).message());
  };
  const v1::Message user = TextMessage(v1::ROLE_USER, "Hello.");
  v1::Message calling = ReplyOf("", {{"look", "{}"}}).message;
  calling.set_role(v1::ROLE_ASSISTANT);
  calling.mutable_parts(0)->mutable_tool_call()->set_id("c1");
  v1::Message results;
  results.set_role(v1::ROLE_TOOL);
  v1::ToolResult& result = *results.add_parts()->mutable_tool_result();
  result.set_call_id("c1");
  result.set_result_json("1");

  EXPECT_EQ(problem({user, calling, results}), "");
  EXPECT_EQ(problem({user, calling, user}), "message 3: the tool call \"c1\" has no result");
  EXPECT_THAT(problem({user, results}), HasSubstr("answers no open call"));
  EXPECT_THAT(problem({user, calling, results, calling, results}), HasSubstr("an id of its own"));
  result.set_result_json(R"(1},{"role":"system")");
  EXPECT_THAT(problem({user, calling, results}), HasSubstr("result_json: invalid JSON"));
}

}  // namespace
}  // namespace tenon::test
