#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/json/document.h"
#include "runtime/json/pointer.h"
#include "runtime/json/writer.h"
#include "runtime/shape/shape.h"

namespace tenon {

// A schema in one dialect, with results as text that is easy to compare. A bad schema or a reply
// that is not JSON is a mistake in the test, and ends it.
class Adapted {
 public:
  Adapted(const absl::StatusOr<std::shared_ptr<const Shape>>& shape, Dialect dialect)
      : shape_(shape.value()), wire_(shape_->For(dialect)) {}
  Adapted(std::string_view schema, Dialect dialect) : Adapted(Shape::FromJson(schema), dialect) {}

  const WireSchema* operator->() const { return &wire_; }

  // The part of the wire schema at a JSON Pointer; empty if there is none.
  std::string At(std::string_view pointer) const {
    const json::Document document = Parsed(wire_.json());
    json::Value value = document.root();
    const auto steps = json::SplitPointer(pointer);
    for (const std::string& step : steps.value()) {
      value = value.is_array() ? value[std::stoul(step)] : value[step];
    }
    return value.exists() ? json::ToText(value) : "";
  }

  Reading ReadingOf(std::string_view reply) const { return wire_.Read(Parsed(reply).root()); }

  // The restored value, or each violation as "[keyword at pointer]".
  std::string Read(std::string_view reply) const {
    Reading reading = ReadingOf(reply);
    for (const schema::Violation& violation : reading.violations) {
      reading.json += "[" + violation.keyword + " at " + violation.pointer + "]";
    }
    return reading.json;
  }

 private:
  static json::Document Parsed(std::string_view text) {
    json::Document document;
    const absl::Status status = document.Parse(text);
    using Result = absl::StatusOr<json::Document>;
    return (status.ok() ? Result(std::move(document)) : Result(status)).value();
  }

  std::shared_ptr<const Shape> shape_;
  const WireSchema& wire_;
};

}  // namespace tenon
