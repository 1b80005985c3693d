#include "providers/wire/reply_builder.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "runtime/json/writer.h"

namespace tenon::wire {
namespace {

void FillCall(Block& block, bool ended_well, v1::ToolCall& call) {
  call.set_name(std::move(block.name));
  call.set_provider_call_id(std::move(block.call_id));
  const absl::string_view written = absl::StripAsciiWhitespace(block.content.text());
  const bool none = written.empty() || written == "null";
  call.set_arguments_json(none && ended_well ? "{}" : block.content.Take());
}

}  // namespace

Block& ReplyBuilder::Add(Block::Kind kind) {
  Block& block = blocks_.emplace_back(Block{.kind = kind});
  if (kind == Block::Kind::kCall && first_call_ == nullptr) first_call_ = &block;
  return block;
}

void ReplyBuilder::Identify(Block& call, std::string_view id, std::string_view name) {
  for (const auto& [field, value] : {std::pair(&call.call_id, id), std::pair(&call.name, name)}) {
    if (!field->empty() || value.empty()) continue;
    *field = Clean(value);
    Count(value.size());
    if (&call == first_call_) delta_.first_call_name = call.name;
  }
}

void ReplyBuilder::Append(Block& block, std::string_view fragment) {
  if (fragment.empty()) return;
  Count(fragment.size());
  Report(block, block.content.Append(fragment));
}

void ReplyBuilder::AppendArguments(Block& call, json::Value arguments) {
  if (arguments.is_string()) {
    Append(call, arguments.string());
  } else if (arguments.exists() && !arguments.is_null()) {
    Append(call, json::ToText(arguments));
  }
}

void ReplyBuilder::Settle(Block& block, std::string_view whole) {
  if (whole.empty() || whole == block.content.text()) return;
  TextJoiner settled;
  settled.Append(whole);
  const std::string& streamed = block.content.text();
  if (settled.text().starts_with(streamed)) {
    Report(block, std::string_view(settled.text()).substr(streamed.size()));
  }
  Count(whole.size() > streamed.size() ? whole.size() - streamed.size() : 0);
  block.content = std::move(settled);
}

void ReplyBuilder::SetData(Block& block, std::string_view json) {
  Count(json.size());
  block.data_json = Clean(json);
}

void ReplyBuilder::Count(size_t bytes) {
  Keep(bytes);
  progressed_ = true;
}

void ReplyBuilder::Flush() {
  for (Block& block : blocks_) Report(block, block.content.Flush());
}

void ReplyBuilder::Report(const Block& block, std::string_view added) {
  if (added.empty()) return;
  progressed_ = true;
  if (block.kind == Block::Kind::kText) {
    delta_.text += added;
  } else if (block.kind == Block::Kind::kReasoning) {
    delta_.reasoning += added;
  } else if (&block == first_call_) {
    delta_.first_call_arguments += added;
  }
}

void ReplyBuilder::ClearDelta() {
  progressed_ = false;
  delta_.text.clear();
  delta_.reasoning.clear();
  delta_.first_call_arguments.clear();
}

v1::Message ReplyBuilder::TakeMessage(std::string_view provider, bool ended_well) {
  v1::Message message;
  message.set_role(v1::ROLE_ASSISTANT);
  for (Block& block : blocks_) {
    const bool is_call = block.kind == Block::Kind::kCall;
    // A call is always marked, so that its id is known to be this provider's.
    const bool marked = is_call || !block.data_json.empty();
    if (!marked && (block.kind == Block::Kind::kOpaque || block.content.text().empty())) continue;
    v1::Part& part = *message.add_parts();
    if (is_call) FillCall(block, ended_well, *part.mutable_tool_call());
    if (block.kind == Block::Kind::kText) part.set_text(block.content.Take());
    if (block.kind == Block::Kind::kReasoning) part.set_reasoning(block.content.Take());
    if (marked) {
      part.mutable_provider_data()->set_provider(std::string(provider));
      part.mutable_provider_data()->set_data_json(
          block.data_json.empty() ? "{}" : std::move(block.data_json));
    }
  }
  return message;
}

}  // namespace tenon::wire
