#pragma once

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "providers/wire/decoder.h"

namespace tenon::anthropic {

class MessagesDecoder : public wire::Decoder {
 public:
  using Decoder::Decoder;

 private:
  // A content block that has started and not stopped.
  struct OpenBlock {
    wire::Block* block = nullptr;
    // The block as it started, in JSON.
    std::string start;
    std::string signature;
    // JSON values, with commas between them.
    std::string citations;
  };

  void OnEvent(json::Value event) override;
  void OnWhole(json::Value body) override;

  void ReadMessage(json::Value message);
  OpenBlock Open(json::Value content);
  void Extend(OpenBlock& open, json::Value delta);
  void Shut(const OpenBlock& open);
  void ReadStop(json::Value holder);
  void ReadUsage(json::Value usage);
  void Conclude();

  absl::flat_hash_map<int64_t, OpenBlock> open_;
  // As Anthropic counts them: the input excludes what the cache read or wrote.
  Tokens counts_;
  std::string stop_reason_;
  std::string explanation_;
};

}  // namespace tenon::anthropic
