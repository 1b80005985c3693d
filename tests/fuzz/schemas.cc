// JSON, schemas and answers. An input with a schema has it on its first line.

#include <string>

#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.pb.h"
#include "runtime/base/text.h"
#include "runtime/json/equal.h"
#include "runtime/json/number.h"
#include "runtime/json/pointer.h"
#include "runtime/json/writer.h"
#include "runtime/run/answer.h"
#include "runtime/schema/schema.h"
#include "runtime/schema/validate.h"
#include "runtime/stream/answer_watcher.h"
#include "tests/fuzz/target.h"
#include "tests/runtime/shape/to_wire.h"

namespace tenon::fuzz {
namespace {

constexpr Dialect kDialects[] = {Dialect::kPlain, Dialect::kLoose, Dialect::kOpenAi,
                                 Dialect::kAnthropic, Dialect::kGemini};

std::shared_ptr<const Shape> Compile(std::string_view text) {
  return Shape::FromJson(text, {.profile = v1::SCHEMA_PROFILE_LENIENT}).value_or(nullptr);
}

const WireSchema& Anything() {
  static const auto kShape = Compile("{}");
  return kShape->For(Dialect::kPlain);
}

std::string Checked(const std::vector<schema::Violation>& violations) {
  std::string text;
  for (const schema::Violation& violation : violations) {
    absl::StrAppend(&text, violation.pointer, " ", violation.masked_pointer, " ", violation.keyword,
                    " ", violation.message, "\n");
    Require(json::SplitPointer(violation.pointer).has_value(), violation.pointer);
  }
  RequireUtf8(text);
  return text;
}

void CheckNumbers(std::string_view a, std::string_view b) {
  const int order = json::CompareNumbers(a, b);
  Require((order < 0) == (json::CompareNumbers(b, a) > 0));
  Require(order != 0 || json::HashNumber(a) == json::HashNumber(b));
  if (json::CompareNumbers(b, "0") > 0) Require(json::IsMultipleOf(a, b) || order != 0);
  Require(json::IsMultipleOf(a, "1") == json::IsInteger(a));
  if (const auto plain = json::PlainInteger(a)) Require(json::CompareNumbers(*plain, a) == 0);
}

const Target kJson("json", [](std::string_view input) {
  json::Document strict;
  json::Document envelope;
  const bool is_json = strict.Parse(input).ok();
  Require(envelope.Parse(input, json::Syntax::kEnvelope).ok() || !is_json);

  // The push parser is a second, independent reader of the same grammar.
  const std::string wrapped = absl::StrCat("[[],", Absl(input), "]");
  AnswerWatcher watcher(Anything(), false);
  watcher.Feed(wrapped);
  Require(json::Document().Parse(wrapped).ok() == (watcher.complete() && !watcher.doomed()));
  if (!is_json) return;

  const std::string text = json::ToText(strict.root());
  RequireSame(text, json::ToText(envelope.root()));
  const json::Document again = RequireJson(text);
  RequireSame(text, json::ToText(again.root()));
  Require(json::Equal(strict.root(), again.root()));
  Require(json::Hash(strict.root()) == json::Hash(again.root()));
  const json::Value list = strict.root();
  for (size_t i = 1; i < list.items().size(); ++i) {
    if (list[i - 1].is_number() && list[i].is_number()) {
      CheckNumbers(list[i - 1].digits(), list[i].digits());
    }
  }
});

// Each other line is a value.
const Target kSchema("schema", [](std::string_view input) {
  const auto [text, values] = FirstLine(input);
  bool stricter_one_compiled = false;
  for (const auto profile :
       {schema::Profile::kPortable, schema::Profile::kStandard, schema::Profile::kLenient}) {
    std::vector<schema::Problem> problems;
    const auto compiled = schema::Schema::Compile(text, {.profile = profile}, &problems);
    RequireUtf8(Std(compiled.status().message()));
    for (const auto& problem : problems) RequireUtf8(problem.pointer + " " + problem.message);
    Require(compiled.ok() || !stricter_one_compiled, Std(compiled.status().message()));
    if (!compiled.ok() || std::exchange(stricter_one_compiled, true)) continue;
    json::Document value;
    for (const std::string_view line : Lines(values)) {
      if (!value.Parse(line).ok()) continue;
      const std::string faults = Checked(schema::Validate((*compiled)->root(), value.root()));
      Require(faults.empty() == schema::Fits((*compiled)->root(), value.root()), faults);
    }
  }
});

// Whatever is read fits the caller's own schema.
Reading ReadChecked(const Shape& shape, const WireSchema& wire, json::Value value) {
  Reading reading = wire.Read(value);
  Checked(reading.violations);
  Require(reading.ok() != reading.json.empty());
  if (reading.ok()) RequireSame(Checked(shape.Validate(RequireJson(reading.json).root())), "");
  return reading;
}

// A value that fits, and that the wire schema has room for, comes back unchanged.
void CheckRoundTrip(const Shape& shape, const WireSchema& wire, const Shape& wire_shape,
                    json::Value value) {
  if (!shape.Validate(value).empty() || !shape::IsDeclared(*wire.plan().root.nodes[0], value)) {
    return;
  }
  json::Arena arena;
  const std::optional<json::Value> sent = shape::ToWire(wire.plan(), value, arena);
  if (!sent || !wire_shape.Validate(*sent).empty()) return;
  const std::string evidence = absl::StrCat(json::ToText(value), " for ", wire.json());
  const Reading reading = ReadChecked(shape, wire, *sent);
  Require(reading.ok() && json::Equal(RequireJson(reading.json).root(), value), evidence);
}

// Each other line is a value, taken once in the wire's form and once in the caller's.
const Target kAdapt("adapt", [](std::string_view input) {
  const auto [text, values] = FirstLine(input);
  const std::shared_ptr<const Shape> shape = Compile(text);
  if (shape == nullptr) return;
  for (const Dialect dialect : kDialects) {
    const WireSchema& wire = shape->For(dialect);
    RequireUtf8(wire.obstacle());
    Require(wire.obstacle().empty() || dialect > Dialect::kLoose, wire.obstacle());
    if (!wire.obstacle().empty()) continue;
    for (const std::string& note : wire.notes()) RequireUtf8(note);
    const std::shared_ptr<const Shape> wire_shape = Compile(wire.json());
    Require(wire_shape != nullptr, wire.json());
    json::Document value;
    for (const std::string_view line : Lines(values)) {
      if (!value.Parse(line).ok()) continue;
      ReadChecked(*shape, wire, value.root());
      if (dialect != Dialect::kPlain) CheckRoundTrip(*shape, wire, *wire_shape, value.root());
    }
  }
});

struct Watched {
  std::string faults;
  std::string parts;
};

Watched Watch(const WireSchema& wire, const std::vector<std::string_view>& pieces) {
  AnswerWatcher watcher(wire, true);
  Watched watched;
  for (const std::string_view piece : pieces) {
    watcher.Feed(piece);
    for (const AnswerPart& part : watcher.TakeParts()) {
      RequireJson(part.json);
      absl::StrAppend(&watched.parts, part.pointer, "=", part.json, "\n");
    }
  }
  watched.faults = Checked(watcher.violations());
  Require(watcher.doomed() != watched.faults.empty());
  return watched;
}

// Each other line is a model's text. No valid answer is given up on.
const Target kStreaming("streaming", [](std::string_view input) {
  const auto [text, answers] = FirstLine(input);
  const std::shared_ptr<const Shape> shape = Compile(text);
  if (shape == nullptr) return;
  for (const Dialect dialect : kDialects) {
    const WireSchema& wire = shape->For(dialect);
    if (!wire.obstacle().empty()) continue;
    for (const std::string_view answer : Lines(answers)) {
      const Watched whole = Watch(wire, {answer});
      const Watched split = Watch(wire, Pieces(answer));
      RequireSame(whole.faults, split.faults);
      RequireSame(whole.parts, split.parts);
      if (std::holds_alternative<Reading>(ReadAnswer(answer, wire))) RequireSame(whole.faults, "");
    }
  }
});

std::string Answer(std::string_view text) {
  const AnswerOrRejection answer = ReadAnswer(text, Anything());
  if (const auto* reading = std::get_if<Reading>(&answer)) return reading->json;
  RequireUtf8(Describe(Report(std::get<Rejection>(answer), 1, 1)));
  return "";
}

// A model's text. Plain JSON is left as it is, and reads the same inside any wrapping.
const Target kAnswer("answer", [](std::string_view input) {
  const std::string answer = Answer(input);
  if (answer.empty()) return;
  RequireJson(answer);
  RequireSame(Watch(Anything(), Pieces(input)).faults, "");
  json::Document plain;
  if (!plain.Parse(input).ok()) return;
  RequireSame(answer, json::ToText(plain.root()));
  RequireSame(answer, Answer(absl::StrCat("```json\n", Absl(input), "\n```")));
  RequireSame(answer, Answer(absl::StrCat("<think>{}</think>\r\n", Absl(input))));
});

// The length of a descriptor set in two bytes, the set, and values of its type `t.T`.
const Target kProtobuf("protobuf", [](std::string_view input) {
  if (input.size() < 2) return;
  const google::protobuf::LogSilencer quiet;
  const size_t length = static_cast<uint8_t>(input[0]) << 8 | static_cast<uint8_t>(input[1]);
  const std::string_view descriptors = input.substr(2, length);
  const auto type = MessageType::Load(descriptors, "t.T");
  if (!type.ok()) return RequireUtf8(Std(type.status().message()));
  const auto shape = Shape::FromMessage(*type);
  if (!shape.ok()) return RequireUtf8(Std(shape.status().message()));
  for (const Dialect dialect : kDialects) {
    const WireSchema& wire = (*shape)->For(dialect);
    if (wire.obstacle().empty()) RequireJson(wire.json());
  }
  json::Document value;
  for (const std::string_view line : Lines(input.substr(2 + descriptors.size()))) {
    if (!value.Parse(line).ok()) continue;
    const Reading reading = ReadChecked(**shape, (*shape)->For(Dialect::kPlain), value.root());
    if (!reading.ok()) continue;
    const absl::StatusOr<std::string> printed = type->ToJson(reading.protobuf);
    if (!printed.ok()) continue;
    std::string again;
    Require(!type->FromJson(RequireJson(*printed).root(), again), *printed);
  }
});

}  // namespace
}  // namespace tenon::fuzz
