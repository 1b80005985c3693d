// Reads one {"schema", "values"} a line. For each, prints null if the schema does not compile, or
// else by dialect {"obstacle"} or {"schema", "trips"}: how each value's round trip ended.

#include <iostream>
#include <string>

#include "runtime/json/document.h"
#include "runtime/json/equal.h"
#include "runtime/json/writer.h"
#include "runtime/shape/shape.h"
#include "tests/runtime/shape/to_wire.h"

namespace tenon {
namespace {

constexpr std::pair<const char*, Dialect> kDialects[] = {{"loose", Dialect::kLoose},
                                                         {"openai", Dialect::kOpenAi},
                                                         {"anthropic", Dialect::kAnthropic},
                                                         {"gemini", Dialect::kGemini}};

std::string Trip(const WireSchema& wire, const Shape& wire_shape, json::Value value) {
  json::Arena arena;
  const std::optional<json::Value> sent = shape::ToWire(wire.plan(), value, arena);
  if (!sent) return "has no wire form";
  if (const auto violations = wire_shape.Validate(*sent); !violations.empty()) {
    return "does not fit the wire schema: " + violations[0].pointer + " " + violations[0].message;
  }
  const Reading reading = wire.Read(*sent);
  if (!reading.ok()) return "is refused: " + reading.violations[0].pointer;
  json::Document back;
  const bool same = back.Parse(reading.json).ok() && json::Equal(back.root(), value);
  return same ? "restored" : "is changed to " + reading.json;
}

void Report(const Shape& shape, Dialect dialect, json::Value values, json::Writer& out) {
  const WireSchema& wire = shape.For(dialect);
  if (!wire.obstacle().empty()) {
    out.Key("obstacle").String(wire.obstacle());
    return;
  }
  const auto wire_shape = Shape::FromJson(wire.json());
  out.Key("schema").Raw(wire.json()).Key("trips").BeginArray();
  if (!wire_shape.ok()) out.String("the wire schema is bad: " + wire_shape.status().ToString());
  for (const json::Value value : wire_shape.ok() ? values.items() : std::span<json::Value>()) {
    const bool counts =
        shape.Validate(value).empty() && shape::IsDeclared(*wire.plan().root.nodes[0], value);
    out.String(counts ? Trip(wire, **wire_shape, value) : "skipped");
  }
  out.EndArray();
}

std::string Answer(json::Value request) {
  const auto shape =
      Shape::FromJson(json::ToText(request["schema"]), {.profile = v1::SCHEMA_PROFILE_LENIENT});
  if (!shape.ok()) return "null";
  std::string text;
  json::Writer out(text);
  out.BeginObject();
  for (const auto& [name, dialect] : kDialects) {
    out.Key(name).BeginObject();
    Report(**shape, dialect, request["values"], out);
    out.EndObject();
  }
  out.EndObject();
  return text;
}

}  // namespace
}  // namespace tenon

int main() {
  std::ios::sync_with_stdio(false);
  tenon::json::Document request;
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << (request.Parse(line).ok() ? tenon::Answer(request.root()) : "null") << '\n';
  }
}
