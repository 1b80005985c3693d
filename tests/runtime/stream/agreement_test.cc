// Seeded property tests: the watcher and the whole-text reader agree, however the text is cut.

#include <gmock/gmock.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "runtime/json/pointer.h"
#include "runtime/json/writer.h"
#include "tests/runtime/schema/corpus.h"
#include "tests/runtime/stream/watching.h"

namespace tenon {
namespace {

constexpr Dialect kDialects[] = {Dialect::kPlain, Dialect::kLoose, Dialect::kOpenAi,
                                 Dialect::kAnthropic, Dialect::kGemini};

// Expands a small grammar. Schemas and values share few names, so that values often fit.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  size_t Below(size_t count) { return random_() % count; }

  // In a template, `@` is a subschema.
  std::string Schema(int depth) {
    static constexpr const char* kLeaves[] = {
        R"({"type":"integer"})",         R"({"type":"number","minimum":1})",
        R"({"type":"boolean"})",         R"({"type":"string","maxLength":1})",
        R"({"type":["string","null"]})", "{}",
        R"({"enum":["a","B",1]})",       R"({"const":"a"})",
        R"({"type":"object"})"};
    static constexpr const char* kBranches[] = {
        R"({"type":"object","properties":{"a":@,"b":@},"required":["a"]})",
        R"({"type":"object","properties":{"a":@,"value":@},"additionalProperties":false})",
        R"({"type":"object","properties":{"a":@,"b":{"$ref":"#"}}})",
        R"({"type":"object","properties":{"a":@},"additionalProperties":@})",
        R"({"type":"object","additionalProperties":@,"maxProperties":2})",
        R"({"type":"object","patternProperties":{"^[ab]":@},"additionalProperties":false})",
        R"({"type":"array","items":@})",
        R"({"type":["array","null"],"items":@,"maxItems":2,"uniqueItems":true})",
        R"({"type":"array","prefixItems":[@,@],"items":@})",
        R"({"anyOf":[@,@]})",
        R"({"anyOf":[@,{"type":"null"}]})",
        R"({"oneOf":[{"type":"object","properties":{"a":{"const":"a"},"b":@},"required":["a"]},
                     {"type":"object","properties":{"a":{"const":"B"},"b":@},"required":["a"]}]})",
        R"({"allOf":[@,@],"unevaluatedProperties":false})",
        R"({"if":@,"then":@,"not":{"const":[]}})"};
    if (depth == 0) return kLeaves[Below(std::size(kLeaves))];
    std::string schema;
    for (const char c : std::string_view(kBranches[Below(std::size(kBranches))])) {
      schema += c == '@' ? Schema(static_cast<int>(Below(depth))) : std::string(1, c);
    }
    return schema;
  }

  // A value that mostly follows a wire schema.
  void Value(json::Value schema, json::Value root, int depth, json::Writer& out) {
    if (depth > 6 || Below(14) == 0) return Any(2, out);
    if (const auto steps =
            json::SplitPointer(schema["$ref"].string().substr(schema["$ref"].exists()));
        schema["$ref"].exists()) {
      schema = root;
      for (const std::string& step : *steps) schema = schema[step];
    }
    for (const char* list : {"anyOf", "oneOf", "allOf"}) {
      if (schema[list].exists()) return Value(Pick(schema[list]), root, depth + 1, out);
    }
    const json::Value type = schema["type"].is_array() ? Pick(schema["type"]) : schema["type"];
    if (schema["enum"].exists() || schema["const"].exists()) {
      out.Write(schema["enum"].exists() ? Pick(schema["enum"]) : schema["const"]);
    } else if (type.string() == "object") {
      out.BeginObject();
      for (const auto& [name, property] : schema["properties"].members()) {
        if (Below(8)) Value(property, root, depth + 1, out.Key(name));
      }
      if (!Below(schema["additionalProperties"].is_object() ? 1 : 10)) {
        Value(schema["additionalProperties"], root, depth + 1, out.Key(Below(2) ? "c" : "value"));
      }
      out.EndObject();
    } else if (type.string() == "array") {
      out.BeginArray();
      for (const json::Value item : schema["prefixItems"].items())
        Value(item, root, depth + 1, out);
      for (size_t left = Below(4); left > 0; --left) Value(schema["items"], root, depth + 1, out);
      out.EndArray();
    } else {
      Scalar(type.string(), out);
    }
  }

  std::string Dressed(const std::string& json) {
    constexpr const char* kWrappings[] = {
        "@", "@", " @\n", "```json\r\n@\r\n```", "```@```", "<think>{\"a\":</think>\n@"};
    return absl::StrReplaceAll(kWrappings[Below(std::size(kWrappings))], {{"@", json}});
  }

  void Damage(std::string& text) {
    constexpr std::string_view kBytes = "{}[]\",:\\ \n0-e.tu\xC3";
    text.replace(Below(text.size()), Below(2), Below(2), kBytes[Below(kBytes.size())]);
  }

 private:
  json::Value Pick(json::Value list) {
    return list[Below(std::max<size_t>(1, list.items().size()))];
  }

  void Scalar(std::string_view type, json::Writer& out) {
    constexpr const char* kTexts[] = {R"("a")",  R"("b")",  R"("\u00e9")",
                                      R"("📦")", R"("{}")", R"("1")"};
    constexpr const char* kNumbers[] = {"1", "2.0", "0", "1e1", "-1.5"};
    if (type == "null") {
      out.Null();
    } else if (type == "boolean") {
      out.Bool(Below(2));
    } else {
      out.Raw(type == "string" ? kTexts[Below(6)] : kNumbers[Below(5)]);
    }
  }

  void Any(int depth, json::Writer& out) {
    constexpr const char* kTypes[] = {"null", "boolean", "string", "number"};
    const size_t kind = Below(depth ? 6 : 4);
    if (kind < 4) return Scalar(kTypes[kind], out);
    kind == 4 ? out.BeginArray() : out.BeginObject();
    for (const char* key : {"a", "value", "0"}) {
      if (Below(2)) Any(depth - 1, kind == 4 ? out : out.Key(key));
    }
    kind == 4 ? out.EndArray() : out.EndObject();
  }

  std::mt19937 random_;
};

void ExpectPartsOf(const std::string& answer, const std::vector<std::string>& parts) {
  json::Document whole;
  ASSERT_TRUE(whole.Parse(answer).ok());
  std::vector<std::string> expected;
  const auto collect = [&](const auto& self, const std::string& pointer,
                           json::Value value) -> void {
    expected.push_back(pointer + "=" + json::ToText(value));
    const auto below = [&](const auto& step, json::Value child) {
      std::string longer = pointer;
      json::AppendToPointer(longer, step);
      self(self, longer, child);
      if (pointer.empty() && !parts.empty()) {
        EXPECT_THAT(parts, testing::Contains(longer + "=" + json::ToText(child)).Times(1));
      }
    };
    for (const auto& [key, child] : value.members()) below(key, child);
    for (size_t i = 0; i < value.items().size(); ++i) below(i, value[i]);
  };
  collect(collect, "", whole.root());
  for (const std::string& part : parts) EXPECT_THAT(expected, testing::Contains(part));
}

// Returns whether the answer is valid. `is_whole` says that it is JSON with a string in a
// container.
bool ExpectAgreement(const WireSchema& wire, const std::string& text, bool is_whole, size_t piece) {
  const std::string answer = ReadWhole(wire, text);
  const Watched bytewise = Watch(wire, text);
  if (!answer.empty() || is_whole) {
    EXPECT_EQ(bytewise.doomed(), answer.empty());
  }
  if (!answer.empty()) ExpectPartsOf(answer, bytewise.parts);
  for (const size_t size : {piece, text.size()}) {
    const Watched other = Watch(wire, text, size);
    EXPECT_EQ(other.faults, bytewise.faults);
    EXPECT_EQ(other.parts, bytewise.parts);
  }
  EXPECT_EQ(Watch(wire, text, piece, /*want_parts=*/false).doomed(), bytewise.doomed());
  return !answer.empty();
}

bool IsWatched(std::string_view json) {
  return json.find_first_of("{[") == 0 && json.find('"') != std::string_view::npos;
}

TEST(Agreement, HoldsForGeneratedSchemasInEveryDialect) {
  int valid = 0, invalid = 0;
  for (unsigned seed = 0; seed < 600 && !HasFailure(); ++seed) {
    Generator generator(seed);
    const std::string schema = generator.Schema(3);
    const auto shape = Shape::FromJson(schema);
    ASSERT_TRUE(shape.ok()) << shape.status();
    for (const Dialect dialect : kDialects) {
      const WireSchema& wire = (*shape)->For(dialect);
      json::Document wire_schema;
      if (!wire.obstacle().empty()) continue;
      ASSERT_TRUE(wire_schema.Parse(wire.json()).ok());
      for (int round = 0; round < 8 && !HasFailure(); ++round) {
        std::string json;
        json::Writer out(json);
        generator.Value(wire_schema.root(), wire_schema.root(), 0, out);
        std::string text = generator.Dressed(json);
        if (round == 0) generator.Damage(text);
        SCOPED_TRACE(absl::StrCat(schema, "\ndialect ", static_cast<int>(dialect), ": ",
                                  wire.json(), "\n", text));
        const bool fits =
            ExpectAgreement(wire, text, round > 0 && IsWatched(json), 2 + generator.Below(7));
        ++(fits ? valid : invalid);
      }
    }
  }
  EXPECT_GT(valid, 3000);
  EXPECT_GT(invalid, 3000);
}

TEST(Agreement, HoldsForDamagedSyntax) {
  const auto shape = Shape::FromJson("{}");
  const WireSchema& wire = (*shape)->For(Dialect::kPlain);
  Generator generator(1);
  for (int round = 0; round < 5000 && !HasFailure(); ++round) {
    std::string inside = R"([-0.5e+1, {"a":"é\n\ud83d\udce6","b":[true,null,10],"ab":{}}])";
    generator.Damage(inside);
    generator.Damage(inside);
    const std::string text = "[[]," + inside + "]";
    SCOPED_TRACE(text);
    AnswerWatcher watcher(wire, false);
    watcher.Feed(text);
    EXPECT_EQ(ExpectAgreement(wire, text, false, 3), watcher.complete() && !watcher.doomed());
  }
}

using RealAgreement = CorpusTest;

TEST_F(RealAgreement, HoldsForRealSchemas) {
  for (const auto& path : Files("real-world-schemas/data")) {
    json::Document file;
    ASSERT_TRUE(file.Parse(Contents(path)).ok());
    const auto shape =
        Shape::FromJson(json::ToText(file.root()["schema"]), {v1::SCHEMA_PROFILE_LENIENT});
    if (!shape.ok()) continue;
    for (const Dialect dialect : {Dialect::kPlain, Dialect::kOpenAi}) {
      const WireSchema& wire = (*shape)->For(dialect);
      if (!wire.obstacle().empty()) continue;
      for (const json::Value test : file.root()["tests"].items()) {
        SCOPED_TRACE(absl::StrCat(path.string(), " in dialect ", static_cast<int>(dialect)));
        const std::string text = json::ToText(test["data"]);
        ExpectAgreement(wire, text, IsWatched(text), 4);
      }
    }
  }
}

}  // namespace
}  // namespace tenon
