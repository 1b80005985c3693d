#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "providers/wire/text_joiner.h"
#include "runtime/contracts/model.h"
#include "runtime/json/value.h"

namespace tenon::wire {

// One part of a reply, while it streams. Change it through its ReplyBuilder.
struct Block {
  enum class Kind : uint8_t { kText, kReasoning, kCall, kOpaque };

  Kind kind;
  // Text, reasoning or arguments. That of an opaque block is for its decoder alone.
  TextJoiner content;
  std::string call_id;
  std::string name;
  // A JSON object that goes back to the provider with the part; empty for none.
  std::string data_json;
};

// Assembles an assistant message from a provider's fragments, and notes what is new as a delta.
class ReplyBuilder {
 public:
  static constexpr size_t kMaxBytes = size_t{16} << 20;
  static constexpr size_t kMaxBlocks = 4096;

  // The block stays where it is for as long as the builder lives.
  Block& Add(Block::Kind kind);
  // Fills in what a call still lacks.
  void Identify(Block& call, std::string_view id, std::string_view name);
  void Append(Block& block, std::string_view fragment);
  // Takes arguments as JSON text, or as the value itself.
  void AppendArguments(Block& call, json::Value arguments);
  // Takes the provider's last word on a block's content, unless that is empty.
  void Settle(Block& block, std::string_view whole);
  void SetData(Block& block, std::string_view json);
  // Counts `bytes` that the decoder keeps by itself against the limit.
  void Keep(size_t bytes) { bytes_ += bytes; }
  // The same for bytes that show the model making progress.
  void Count(size_t bytes);
  // Ends characters that were cut for good.
  void Flush();

  size_t bytes() const { return bytes_; }
  bool overflowed() const { return bytes_ > kMaxBytes || blocks_.size() > kMaxBlocks; }

  // Null if there was no progress since ClearDelta.
  const ModelDelta* delta() const { return progressed_ ? &delta_ : nullptr; }
  void ClearDelta();

  // In a reply that `ended_well`, a call without arguments gets `{}`.
  v1::Message TakeMessage(std::string_view provider, bool ended_well);

 private:
  void Report(const Block& block, std::string_view added);

  std::deque<Block> blocks_;
  const Block* first_call_ = nullptr;
  size_t bytes_ = 0;
  ModelDelta delta_;
  bool progressed_ = false;
};

}  // namespace tenon::wire
