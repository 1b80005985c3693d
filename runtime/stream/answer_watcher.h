#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/schema/violation.h"
#include "runtime/shape/shape.h"

namespace tenon {

// A finished field or array item that fits its own subschema, in the caller's form.
struct AnswerPart {
  std::string pointer;
  std::string json;
};

// Validates an answer while it streams, in time linear in its size. It only gives early notice:
// WireSchema::Read has the last word on a whole answer.
class AnswerWatcher {
 public:
  // `wire` must outlive the watcher.
  AnswerWatcher(const WireSchema& wire, bool want_parts);
  ~AnswerWatcher();

  // Takes the next piece of the model's text, split anywhere. The answer may follow white space, a
  // `<think>` block or the opening of a fence. Text that does not begin as the JSON answer is
  // ignored, since a tool call may follow it. That includes a root that is no object or array, and
  // brackets without a string, a comma or another bracket inside, as in "[1] says".
  void Feed(std::string_view text);

  // True once no continuation could be valid.
  bool doomed() const;

  // When doomed, the faults found so far: at least one. Bad syntax has the keyword `json`.
  std::vector<schema::Violation> violations() const;

  // True once the answer's root value has closed.
  bool complete() const;

  // The parts finished since the last call. None are added once the answer is doomed.
  // docs/schemas.md says which values are parts.
  std::vector<AnswerPart> TakeParts();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tenon
