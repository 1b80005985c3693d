#include "providers/anthropic/decoder.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "providers/anthropic/codec.h"
#include "providers/wire/content.h"

namespace tenon::anthropic {
namespace {

using wire::Block;
using Kind = ModelFailure::Kind;

Block::Kind KindOf(std::string_view type) {
  if (type == "text") return Block::Kind::kText;
  if (type == "tool_use") return Block::Kind::kCall;
  const bool thinking = type == "thinking" || type == "redacted_thinking";
  return thinking ? Block::Kind::kReasoning : Block::Kind::kOpaque;
}

StopReason StopOf(std::string_view reason) {
  if (reason == "end_turn" || reason == "tool_use" || reason == "stop_sequence") {
    return StopReason::kEnd;
  }
  if (reason == "max_tokens" || reason == "model_context_window_exceeded") {
    return StopReason::kTruncated;
  }
  return reason == "pause_turn" || reason == "compaction" ? StopReason::kPaused
                                                          : StopReason::kRefusal;
}

// A block that Tenon does not interpret, with what streamed into it: a server tool's input, or the
// content of a summary.
std::string Reassemble(json::Value start, const std::string& streamed) {
  if (streamed.empty()) return json::ToText(start);
  std::string text;
  json::Writer out(text);
  out.BeginObject();
  if (start["input"].exists()) {
    json::Document input;
    wire::WriteMembersExcept(start, {"input"}, out);
    out.Key("input").Write(input.Parse(streamed).ok() ? input.root() : start["input"]);
  } else {
    wire::WriteMembersExcept(start, {"content"}, out);
    out.Key("content").String(streamed);
  }
  out.EndObject();
  return text;
}

}  // namespace

void MessagesDecoder::OnEvent(json::Value event) {
  const std::string_view type = event["type"].string();
  const int64_t index = event["index"].integer();
  if (type == "content_block_delta" || type == "content_block_stop") {
    const auto found = open_.find(index);
    if (found == open_.end()) {
      return Fail(Kind::kTransient, "bad_stream", "the reply continues a block that is not open");
    }
    if (type == "content_block_delta") return Extend(found->second, event["delta"]);
    Shut(found->second);
    open_.erase(found);
  } else if (type == "content_block_start") {
    if (!open_.emplace(index, Open(event["content_block"])).second) {
      Fail(Kind::kTransient, "bad_stream", "the reply starts a block twice");
    }
  } else if (type == "message_start") {
    // A gateway that starts over would splice two replies together.
    if (reply().bytes() > 0) return Fail(Kind::kTransient, "bad_stream", "the reply starts twice");
    ReadMessage(event["message"]);
  } else if (type == "message_delta") {
    ReadStop(event["delta"]);
    ReadUsage(event["usage"]);
  } else if (type == "message_stop") {
    Conclude();
  }
}

void MessagesDecoder::OnWhole(json::Value body) {
  if (!body["content"].is_array()) return;
  ReadMessage(body);
  Conclude();
}

void MessagesDecoder::ReadMessage(json::Value message) {
  for (const json::Value content : message["content"].items()) {
    if (!reply().overflowed()) Shut(Open(content));
  }
  ReadStop(message);
  ReadUsage(message["usage"]);
}

MessagesDecoder::OpenBlock MessagesDecoder::Open(json::Value content) {
  Block& block = reply().Add(KindOf(content["type"].string()));
  OpenBlock open{.block = &block, .start = json::ToText(content)};
  if (block.kind == Block::Kind::kCall) {
    reply().Identify(block, content["id"].string(), content["name"].string());
    // A streamed call starts with `{}`, which its fragments replace.
    const json::Value input = content["input"];
    if (!input.is_object() || !input.members().empty()) reply().AppendArguments(block, input);
  } else if (block.kind != Block::Kind::kOpaque) {
    reply().Append(block, content[block.kind == Block::Kind::kText ? "text" : "thinking"].string());
    open.signature = content["signature"].string();
  }
  reply().Keep(open.start.size() - std::min(open.start.size(), block.content.text().size()));
  return open;
}

void MessagesDecoder::Extend(OpenBlock& open, json::Value delta) {
  for (const auto& [key, value] : delta.members()) {
    if (key == "text" || key == "partial_json" || key == "thinking" || key == "content") {
      reply().Append(*open.block, value.string());
    } else if (key == "signature") {
      reply().Count(value.string().size());
      open.signature += value.string();
    } else if (key == "citation") {
      const std::string citation = json::ToText(value);
      reply().Count(citation.size());
      absl::StrAppend(&open.citations, open.citations.empty() ? "" : ",", citation);
    }
  }
}

void MessagesDecoder::Shut(const OpenBlock& open) {
  json::Document document;
  document.Parse(open.start, json::Syntax::kEnvelope).IgnoreError();
  const json::Value start = document.root();
  Block& block = *open.block;
  std::string data;
  if (block.kind == Block::Kind::kCall) {
    data = wire::MembersExcept(start, {"type", "id", "name", "input"});
  } else if (block.kind == Block::Kind::kText && !open.citations.empty()) {
    data = absl::StrCat(R"({"citations":[)", open.citations, "]}");
  } else if (block.kind == Block::Kind::kText) {
    if (start["citations"][0].exists()) data = wire::MembersExcept(start, {"type", "text"});
  } else if (start["type"].string() == "thinking") {
    json::Writer out(data);
    wire::WriteMembersExcept(start, {"thinking", "signature"}, out.BeginObject());
    out.Key("thinking").String(block.content.text());
    out.Key("signature").String(open.signature).EndObject();
  } else {
    data = Reassemble(start, block.content.text());
  }
  reply().SetData(block, data);
}

void MessagesDecoder::ReadStop(json::Value holder) {
  if (!holder["stop_reason"].is_string()) return;
  stop_reason_ = holder["stop_reason"].string();
  explanation_ = holder["stop_details"]["explanation"].string();
}

void MessagesDecoder::ReadUsage(json::Value usage) {
  if (!usage.is_object()) return;
  counts_ = {
      .input = TokenCount(usage["input_tokens"], counts_.input),
      .output = TokenCount(usage["output_tokens"], counts_.output),
      .cache_read = TokenCount(usage["cache_read_input_tokens"], counts_.cache_read),
      .cache_write = TokenCount(usage["cache_creation_input_tokens"], counts_.cache_write),
      .reasoning = TokenCount(usage["output_tokens_details"]["thinking_tokens"], counts_.reasoning),
  };
  Tokens tokens = counts_;
  tokens.input += tokens.cache_read + tokens.cache_write;
  SetUsage(tokens);
}

void MessagesDecoder::Conclude() {
  if (stop_reason_ == "schema_enforcement_failed") {
    return Fail(Kind::kTransient, stop_reason_, "the provider could not enforce the schema");
  }
  const StopReason stop = StopOf(stop_reason_);
  const bool usable = stop == StopReason::kEnd || stop == StopReason::kPaused;
  if (stop_reason_.empty() || (usable && !open_.empty())) {
    return Fail(Kind::kTransient, "cut_stream", "the reply ended before its content did");
  }
  End(stop, stop_reason_, explanation_);
}

std::unique_ptr<wire::Decoder> MakeDecoder(std::string_view provider) {
  return std::make_unique<MessagesDecoder>(provider);
}

}  // namespace tenon::anthropic
