#include "daemon/config/config.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_replace.h"
#include "tests/daemon/system/scratch_folder.h"

namespace tenon::config {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

class ConfigTest : public ::testing::Test {
 protected:
  v1::Config Read(const std::string& text) {
    report_ = {};
    return Load(folder_.Write("t.yaml", text), report_).value_or(Loaded()).config;
  }

  // Without the folder's name.
  std::vector<std::string> Faults() const {
    std::vector<std::string> lines = report_.Lines();
    for (std::string& line : lines)
      absl::StrReplaceAll({{folder_.path().string() + "/", ""}}, &line);
    return lines;
  }

  v1::Agent Agent(const std::string& fields) {
    const v1::Config config = Read("agents:\n  a: {" + fields + "}");
    EXPECT_THAT(Faults(), IsEmpty());
    return config.agents().at("a");
  }

  std::string AgentFault(const std::string& fields) {
    Read("agents:\n  a: {" + fields + "}");
    EXPECT_EQ(Faults().size(), 1) << fields;
    return Faults().empty() ? "" : Faults()[0];
  }

  ScratchFolder folder_;
  Report report_;
};

TEST_F(ConfigTest, ReadsEachKindOfField) {
  const v1::Agent agent = Agent(
      "model: 1.10, max_turns: 4, answer_on_last_turn: true, output_mode: final_turn, retries: {}, "
      "timeouts: {first_token: 500ms, idle: 1h30m, total: 2d}, "
      "settings: {temperature: 0, options: {z: 0.10, a: [no]}, headers: {X-Id: 010}}");
  EXPECT_EQ(agent.model(), "1.10");
  EXPECT_EQ(agent.max_turns(), 4);
  EXPECT_TRUE(agent.answer_on_last_turn());
  EXPECT_EQ(agent.output_mode(), v1::OUTPUT_MODE_FINAL_TURN);
  EXPECT_TRUE(agent.has_retries());
  EXPECT_FALSE(agent.has_transport_retries());
  EXPECT_EQ(agent.timeouts().first_token().nanos(), 500'000'000);
  EXPECT_EQ(agent.timeouts().idle().seconds(), 5400);
  EXPECT_EQ(agent.timeouts().total().seconds(), 172800);
  EXPECT_TRUE(agent.settings().has_temperature());
  EXPECT_EQ(agent.settings().options_json(), R"({"z":0.10,"a":["no"]})");
  EXPECT_EQ(agent.settings().headers().at("X-Id"), "010");
}

TEST_F(ConfigTest, AStringStandsForAMessagesMainField) {
  const v1::Agent agent = Agent(
      "tools: [shared, {exec: ./a 'b c', max_result_bytes: 2MiB}, {exec: [./a, b c, 5]}, {mcp: "
      "./serve -v}, "
      "{mcp: 'https://tools.example/mcp'}, {grpc: 'unix:s', methods: [p.S/M], types: a.proto}]");
  EXPECT_EQ(agent.tools(0).use(), "shared");
  EXPECT_THAT(agent.tools(1).exec().argv(), ElementsAre("./a", "b c"));
  EXPECT_EQ(agent.tools(1).max_result_bytes(), 2 << 20);
  EXPECT_THAT(agent.tools(2).exec().argv(), ElementsAre("./a", "b c", "5"));
  EXPECT_THAT(agent.tools(3).mcp().command().argv(), ElementsAre("./serve", "-v"));
  EXPECT_EQ(agent.tools(4).mcp().url(), "https://tools.example/mcp");
  EXPECT_EQ(agent.tools(5).methods(0).method(), "p.S/M");
  EXPECT_EQ(agent.tools(5).types().proto(), "a.proto");
}

TEST_F(ConfigTest, VariablesExpandEverywhereButInProseAndSchemas) {
  setenv("TENON_X", "7", 1);
  const v1::Agent agent = Agent(
      "model: m$TENON_X, max_turns: $TENON_X, settings: {headers: {A: Bearer $TENON_X}}, "
      "guardrails: [{replacement: $$TENON_X}], "
      "instructions: $TENON_X, description: $TENON_X, output_schema: {const: $TENON_X}");
  EXPECT_EQ(agent.model(), "m7");
  EXPECT_EQ(agent.max_turns(), 7);
  EXPECT_EQ(agent.settings().headers().at("A"), "Bearer 7");
  EXPECT_EQ(agent.instructions(), "$TENON_X");
  EXPECT_EQ(agent.description(), "$TENON_X");
  EXPECT_EQ(agent.guardrails(0).replacement(), "$$TENON_X");
  EXPECT_EQ(agent.output_schema().json(), R"({"const":"$TENON_X"})");
}

TEST_F(ConfigTest, LoadsFromFilesAndProgramsBesideTheConfig) {
  setenv("TENON_X", "a b", 1);
  folder_.Write("a b/s.yaml", "type: string");
  folder_.Write("a b/p.md", "\xEF\xBB\xBFOne.\r\nTwo.\r\n");
  for (const std::string form : {"'file:$TENON_X/%'", "'file: a b/%'", "{file: a b/%}",
                                 "'exec:cat $TENON_X/%'", "{exec: [cat, a b/%]}"}) {
    const v1::Agent agent = Agent("output_schema: " + absl::StrReplaceAll(form, {{"%", "s.yaml"}}) +
                                  ", instructions: " + absl::StrReplaceAll(form, {{"%", "p.md"}}));
    EXPECT_EQ(agent.output_schema().json(), R"({"type":"string"})") << form;
    EXPECT_EQ(agent.instructions(), "One.\nTwo.") << form;
  }
}

TEST_F(ConfigTest, LoadedTextCannotLoadMore) {
  folder_.Write("s.yaml", "exec: touch ran");
  EXPECT_THAT(AgentFault("output_schema: 'file:s.yaml'"),
              StartsWith("s.yaml:1:1: agents.a.output_schema/exec: "));
  EXPECT_FALSE(std::filesystem::exists(folder_.path() / "ran"));
}

TEST_F(ConfigTest, AnUnquotedNullTypeIsTheTypesName) {
  EXPECT_EQ(
      Agent("output_schema: {properties: {default: {type: [string, null]}, type: {anyOf: [{type: "
            "null}]}}, "
            "default: {type: null}}")
          .output_schema()
          .json(),
      R"({"properties":{"default":{"type":["string","null"]},"type":{"anyOf":[{"type":"null"}]}},)"
      R"("default":{"type":null}})");
}

TEST_F(ConfigTest, CompilesAProtobufType) {
  folder_.Write("a.proto", "syntax = 'proto3'; package p; message T { int32 n = 1; }");
  EXPECT_THAT(Agent("output_schema: {protobuf: {message: p.T, proto: a.proto}}")
                  .output_schema()
                  .protobuf()
                  .descriptor_set(),
              HasSubstr("a.proto"));
  EXPECT_THAT(AgentFault("output_schema: {protobuf: {message: p.U, proto: a.proto}}"),
              HasSubstr("p.U"));
}

TEST_F(ConfigTest, AnInterlocutorIsOneAgent) {
  const v1::Config config = Read("interlocutor: {name: Ann, provider: openai, prompt: Be brief.}");
  EXPECT_EQ(config.agents().at("Ann").instructions(), "Be brief.");
  Read("interlocutor:\n  promt: x");
  EXPECT_THAT(
      Faults(),
      ElementsAre(R"(t.yaml:2:3: interlocutor.promt: unknown key (did you mean "prompt"?))"));
}

TEST_F(ConfigTest, AnchorsMayLiveUnderExtensionKeys) {
  const v1::Config config =
      Read("x-base: &base {model: m, max_turns: 2}\nagents: {a: {<<: *base, max_turns: 3}}");
  EXPECT_THAT(Faults(), IsEmpty());
  EXPECT_EQ(config.agents().at("a").model(), "m");
  EXPECT_EQ(config.agents().at("a").max_turns(), 3);
}

TEST_F(ConfigTest, EachFaultSaysHowToMendIt) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"maxTurns: 1", R"(t.yaml:2:7: agents.a.maxTurns: unknown key (did you mean "max_turns"?))"},
      {"system_prompt: x", R"(did you mean "instructions")"},
      {"temperature: 1", "write `temperature` under `settings`"},
      {"zzz: 1", "the keys here are id, description, provider"},
      {"max_turns: -1", "expected a whole number up to 4294967295, found -1"},
      {"max_turns: 010", "without a leading zero"},
      {"transport_retries: {max_attempts: 0}", "expected at least 1"},
      {"answer_on_last_turn: yes", R"(expected true or false, found "yes")"},
      {"output_mode: json", "expected auto, native, tool, final_turn or prompted"},
      {"timeouts: {idle: 60}", "agents.a.timeouts.idle: expected a time with its unit"},
      {"timeouts: {idle: 0s}", "above zero"},
      {"settings: {temperature: '0,7'}", "expected a number such as 0.7"},
      {"retries: 3", "expected a map with keys among {max_attempts}, found 3"},
      {"model: ", "has no value"},
      {"model: $TENON_UNSET", "TENON_UNSET is not set"},
      {"instructions: {Note: be brief}", "put it in quotes"},
      {"instructions: 'file:absent.md'", "cannot read absent.md: No such file"},
      {"instructions: 'exec:true'", "output of true is empty"},
      {"output_schema: ", "expected a schema"},
      {"output_schema: s.yaml", "write file:PATH"},
      {"output_schema: {enum: [007]}", "t.yaml:2:30: 007 is ambiguous"},
      {"tools: {grpc: x}", "expected a list"},
      {"tools: [{grpc: x, exec: y}]", "agents.a.tools[0].exec: cannot be used with `grpc`"},
      {"tools: [{grpc: x, allow: []}]", "expected at least one entry"},
  };
  for (const auto& [fields, fault] : cases) EXPECT_THAT(AgentFault(fields), HasSubstr(fault));
}

TEST_F(ConfigTest, AMisplacedSecretIsNotRepeated) {
  setenv("TENON_X", "sk-secret", 1);
  for (const std::string fields :
       {"api_key: sk-secret", "api_key_env: sk-secret", "api_key_env: $TENON_X",
        "headers: 'A: sk-secret'", "max_concurrency: $TENON_X"}) {
    Read("providers: {p: {" + fields + "}}");
    EXPECT_THAT(Faults(), ElementsAre(Not(HasSubstr("sk-secret")))) << fields;
  }
}

TEST_F(ConfigTest, SchemaFaultsPointIntoTheSchemaUnderItsProfile) {
  folder_.Write("s.json", "{\n\t\"type\": \"string\",\n\t\"minLength\": 1\n}");
  Read(R"(agents:
  a:
    output_schema: file:s.json
    schema_profile: portable
  b:
    output_schema:
      properties:
        n: {tpye: string}
)");
  EXPECT_THAT(Faults(),
              ElementsAre(StartsWith("s.json:3:2: agents.a.output_schema/minLength: "),
                          StartsWith("t.yaml:8:13: agents.b.output_schema/properties/n/tpye: ")));
}

TEST_F(ConfigTest, LaterFaultsGetALineUnlessTheyFollowFromAnEarlierOne) {
  Read("agents:\n  a:\n    modle: m\n    provider: p\n  b:\n    max_turns: x\n");
  report_.AddAt({"agents", "a", "model"}, "follows from the misspelling");
  report_.AddAt({"agents", "b", "max_turns"}, "follows from the bad value");
  report_.AddAt({"agents", "b", "model"}, "is missing");
  report_.AddAt({"agents", "a", "provider"}, "is unknown");
  EXPECT_THAT(Faults(),
              ElementsAre(StartsWith("t.yaml:3:5: "), "t.yaml:4:5: agents.a.provider: is unknown",
                          "t.yaml:5:3: agents.b.model: is missing", StartsWith("t.yaml:6:5: ")));
}

TEST_F(ConfigTest, AFileThatIsNoConfigGetsAnExample) {
  for (const char* text : {"", "# nothing\n", "---\n", "just words", "[1]"}) {
    Read(text);
    EXPECT_THAT(Faults(), ElementsAre(AllOf(StartsWith("t.yaml:1:1: "), HasSubstr("agents:"))))
        << text;
  }
}

}  // namespace
}  // namespace tenon::config
