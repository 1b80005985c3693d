#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "runtime/stream/answer_watcher.h"
#include "runtime/stream/guide.h"
#include "runtime/stream/push_parser.h"

namespace tenon::stream {

// Checks the values of a streaming answer as they finish, with the validator and the Restorer that
// read the whole answer, and collects the parts.
//
// A closed container is checked whole, which repeats the work on its contents. To keep that linear,
// containers are checked only while the repeated bytes stay within a multiple of the bytes read.
// The root is always checked.
class Judge final : private PushParser::Listener {
 public:
  Judge(const shape::Plan& plan, bool want_parts) : plan_(plan), want_parts_(want_parts) {}

  PushParser& parser() { return parser_; }
  const PushParser& parser() const { return parser_; }

  // Faults that no continuation can mend.
  const std::vector<schema::Violation>& violations() const { return violations_; }

  std::vector<AnswerPart> TakeParts() { return std::exchange(parts_, {}); }

 private:
  // An open container.
  struct Frame {
    Guide guide;
    // The child being read.
    Position child;
    std::string_view key;
    size_t index = 0;
    // The wire's wrapper, which has no place in pointers.
    bool is_wrapper = false;
    // Whether its children are parts, whether any has been sent, and its own pointer.
    bool splits = false;
    bool has_parts = false;
    std::string pointer;
  };

  void OnOpen(bool is_object) override;
  void OnKey(std::string_view key) override;
  void OnLongString(size_t characters) override;
  void OnScalar(json::Value value) override;
  void OnClose(json::Value container, size_t bytes) override;

  Position RootPosition() const;
  void Enter(const Position& position, bool is_object);
  void BeginValue();
  void NarrowByTag();
  void FinishChild(json::Value wire, bool check, bool send);
  void CheckChild(json::Value wire, bool send);
  void CheckPair(json::Value pair);
  void FinishRoot(json::Value wire);
  bool Check(const schema::Nodes& nodes, json::Value value);
  void Send(json::Value restored);
  std::string ChildPointer() const;
  bool AtRoot(size_t depth) const { return depth == 1U + frames_.front().is_wrapper; }

  // Notes a fault in the child of the frame at `depth`, which counts from 1.
  void Report(schema::Violation violation, size_t depth);
  void ReportOnChild(std::string_view keyword, std::string message);

  const shape::Plan& plan_;
  const bool want_parts_;
  PushParser parser_{*this};
  std::vector<Frame> frames_;
  std::vector<schema::Violation> violations_;
  std::vector<AnswerPart> parts_;
  absl::flat_hash_set<std::string> sent_from_root_;
  size_t rechecked_bytes_ = 0;
  int64_t steps_ = 0;
  // Whether faults and parts might prove false, because the answer might not be wrapped after all.
  bool unsure_ = false;
  // Once set, nothing is checked or sent until the root closes.
  bool silent_ = false;
};

}  // namespace tenon::stream
