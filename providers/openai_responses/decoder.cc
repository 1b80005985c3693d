#include <algorithm>
#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "providers/openai_responses/codec.h"
#include "providers/wire/content.h"
#include "providers/wire/failure.h"

namespace tenon::openai_responses {
namespace {

using wire::Block;

constexpr std::string_view kBetweenSummaries = "\n\n";

Block::Kind KindOf(json::Value item) {
  const std::string_view type = item["type"].string();
  if (type == "function_call") return Block::Kind::kCall;
  if (type == "reasoning" || item["phase"].string() == "commentary") return Block::Kind::kReasoning;
  return type == "message" ? Block::Kind::kText : Block::Kind::kOpaque;
}

std::string Join(json::Value parts, std::string_view key, std::string_view separator = "") {
  std::string text;
  for (const json::Value part : parts.items()) {
    if (!text.empty()) text += separator;
    text += part[key].string();
  }
  return text;
}

class ResponsesDecoder : public wire::Decoder {
 public:
  using Decoder::Decoder;

 private:
  struct Item {
    Block* block = nullptr;
    bool done = false;
  };

  void OnEvent(json::Value event) override {
    constexpr std::string_view kPrefix = "response.";
    std::string_view type = event["type"].string();
    if (!type.starts_with(kPrefix)) return;
    type.remove_prefix(kPrefix.size());
    // Items are told apart by position, because a gateway may change their ids on every event.
    const int64_t index = event["output_index"].integer();
    if (type == "output_text.delta") {
      reply().Append(*ItemAt(index, Block::Kind::kText).block, event["delta"].string());
    } else if (type == "function_call_arguments.delta") {
      reply().Append(*ItemAt(index, Block::Kind::kCall).block, event["delta"].string());
    } else if (type == "reasoning_summary_text.delta" || type == "reasoning_text.delta") {
      reply().Append(*ItemAt(index, Block::Kind::kReasoning).block, event["delta"].string());
    } else if (type == "reasoning_summary_part.added") {
      Block& block = *ItemAt(index, Block::Kind::kReasoning).block;
      if (!block.content.text().empty()) reply().Append(block, kBetweenSummaries);
    } else if (type == "refusal.delta") {
      reply().Count(event["delta"].string().size());
      refusal_ += event["delta"].string();
    } else if (type == "output_item.added") {
      Open(index, event["item"]);
    } else if (type == "output_item.done") {
      Shut(index, event["item"]);
    } else if (type == "completed" || type == "incomplete" || type == "failed") {
      Conclude(event["response"], type);
    } else if (type.ends_with(".delta")) {
      reply().Count(event["delta"].string().size());
    }
  }

  void OnWhole(json::Value body) override {
    if (body["output"].is_array()) Conclude(body, "completed");
  }

  Item& ItemAt(int64_t index, Block::Kind kind) {
    Item& item = items_[index];
    if (item.block == nullptr) item.block = &reply().Add(kind);
    return item;
  }

  Item& Open(int64_t index, json::Value item) {
    const Block::Kind kind = KindOf(item);
    // A server that numbers every item alike still starts each after it ends the last.
    if (const auto old = items_.find(index); old != items_.end() && old->second.done) {
      items_.erase(old);
    }
    Item& slot = ItemAt(index, kind);
    slot.block->kind = kind;
    if (kind == Block::Kind::kCall) {
      reply().Identify(*slot.block, item["call_id"].string(), item["name"].string());
    }
    return slot;
  }

  bool IsRepeat(int64_t index, json::Value item) const {
    const auto old = items_.find(index);
    return old != items_.end() && old->second.done && old->second.block->kind == KindOf(item) &&
           old->second.block->call_id == item["call_id"].string();
  }

  // Only a finished item has all of its encrypted reasoning.
  void Shut(int64_t index, json::Value item) {
    if (IsRepeat(index, item)) return;
    Item& slot = Open(index, item);
    slot.done = true;
    Block& block = *slot.block;
    if (block.kind == Block::Kind::kCall) {
      reply().Settle(block, item["arguments"].string());
      cut_call_ |= item["status"].string() == "incomplete";
      reply().SetData(block, wire::MembersExcept(item, {"type", "call_id", "name", "arguments"}));
      return;
    }
    if (block.kind != Block::Kind::kOpaque) {
      const std::string summary = Join(item["summary"], "text", kBetweenSummaries);
      reply().Settle(block, summary.empty() ? Join(item["content"], "text") : summary);
    }
    if (const std::string refusal = Join(item["content"], "refusal"); !refusal.empty()) {
      refusal_ = refusal;
    }
    const bool is_answer = block.kind == Block::Kind::kText;
    if (is_answer && block.content.text().empty()) return;
    reply().SetData(block, is_answer ? wire::MembersExcept(item, {"type", "role", "content"})
                                     : json::ToText(item));
  }

  bool HasCall(std::string_view id) const {
    return !id.empty() && std::ranges::any_of(items_, [id](const auto& entry) {
      return entry.second.block->call_id == id;
    });
  }

  // The last event repeats the items, and some servers send them nowhere else.
  void ReadOutput(json::Value output) {
    const bool streamed = !items_.empty();
    const bool has_more = output.items().size() > items_.size();
    int64_t index = 0;
    for (const json::Value item : output.items()) {
      if (reply().overflowed()) return;
      const auto slot = items_.find(index);
      const bool wanted = slot == items_.end()
                              ? has_more && !(streamed && HasCall(item["call_id"].string()))
                              : !slot->second.done && slot->second.block->kind == KindOf(item);
      if (wanted) Shut(index, item);
      ++index;
    }
  }

  void Conclude(json::Value response, std::string_view event) {
    ReadUsage(response["usage"]);
    const std::string_view told = response["status"].string();
    const std::string_view status = event == "completed" && !told.empty() ? told : event;
    if (status != "completed" && status != "incomplete") {
      return Fail(wire::ReadFailure(0, response["error"]));
    }
    ReadOutput(response["output"]);
    if (!refusal_.empty()) return End(StopReason::kRefusal, "refusal", refusal_);
    if (status == "incomplete" || cut_call_) {
      const std::string_view reason = response["incomplete_details"]["reason"].string();
      const bool limit =
          reason.empty() || reason.starts_with("max_") || reason == "reasoning_deadline_exceeded";
      return End(limit ? StopReason::kTruncated : StopReason::kRefusal,
                 reason.empty() ? "incomplete" : reason);
    }
    if (std::ranges::any_of(items_, [](const auto& entry) {
          return entry.second.block->kind == Block::Kind::kCall && !entry.second.done;
        })) {
      return Fail(ModelFailure::Kind::kTransient, "cut_stream", "the reply left a call unfinished");
    }
    End(StopReason::kEnd, status);
  }

  void ReadUsage(json::Value usage) {
    if (!usage.is_object()) return;
    SetUsage({
        .input = TokenCount(usage["input_tokens"]),
        .output = TokenCount(usage["output_tokens"]),
        .cache_read = TokenCount(usage["input_tokens_details"]["cached_tokens"]),
        .cache_write = TokenCount(usage["input_tokens_details"]["cache_write_tokens"]),
        .reasoning = TokenCount(usage["output_tokens_details"]["reasoning_tokens"]),
    });
  }

  absl::flat_hash_map<int64_t, Item> items_;
  std::string refusal_;
  bool cut_call_ = false;
};

}  // namespace

std::unique_ptr<wire::Decoder> MakeDecoder(std::string_view provider) {
  return std::make_unique<ResponsesDecoder>(provider);
}

}  // namespace tenon::openai_responses
