#include "daemon/state/memory.h"

#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"
#include "runtime/run/repair.h"

namespace tenon {
namespace {

constexpr char kSummaryLead[] = "A summary of our conversation so far:\n\n";

// Providers bind a reasoning signature to everything that the model had read before it.
std::string BindingOf(const Plan& plan, const v1::Message& first) {
  std::string read = plan.agent().instructions;
  if (plan.output() != nullptr) read += plan.output()->json();
  for (const Toolbox::Tool& tool : plan.toolbox().tools()) read += tool.fingerprint;
  // Compaction replaces the first message.
  read += TextOf(first);
  return Fingerprint(read);
}

// Attachments count for little: their tokens are far fewer than their bytes.
size_t TextBytes(const v1::Message& message) {
  constexpr size_t kMediaBytes = 6000;
  size_t bytes = 0;
  for (const v1::Part& part : message.parts()) {
    bytes += part.text().size() + part.reasoning().size() +
             part.tool_call().arguments_json().size() + part.tool_result().result_json().size() +
             part.tool_result().error().size() +
             kMediaBytes * (part.has_media() + part.tool_result().media_size());
  }
  return bytes;
}

void Narrate(const v1::Message& message, std::string& out) {
  const char* speaker = message.role() == v1::ROLE_USER ? "User" : "Assistant";
  for (const v1::Part& part : message.parts()) {
    if (part.has_text()) {
      absl::StrAppend(&out, speaker, ": ", part.text(), "\n");
    } else if (part.has_media()) {
      absl::StrAppend(&out, speaker, " attached a file: ", part.media().filename(), "\n");
    } else if (part.has_tool_call()) {
      absl::StrAppend(&out, "Assistant called ", part.tool_call().name(), ": ",
                      Preview(part.tool_call().arguments_json()), "\n");
    } else if (const v1::ToolResult& result = part.tool_result(); part.has_tool_result()) {
      absl::StrAppend(&out, result.name(), result.has_error() ? " failed: " : " returned: ",
                      Preview(result.has_error() ? result.error() : result.result_json()), "\n");
    }
  }
}

}  // namespace

absl::StatusOr<Memory> Memory::From(store::Window window) {
  Memory memory;
  memory.summary_ = std::move(window.summary);
  if (!window.messages.empty()) memory.first_sequence_ = window.messages.front().sequence;
  for (const store::Entry& entry : window.messages) {
    if (!memory.messages_.emplace_back().ParseFromString(entry.data)) {
      return absl::DataLossError("a stored message of the conversation is damaged");
    }
  }
  return memory;
}

std::optional<std::string> Memory::TextToSummarize(const v1::Memory& settings) {
  const size_t limit =
      size_t{4} * (settings.compact_after_tokens() ? settings.compact_after_tokens() : 64000);
  size_t bytes = summary_.size();
  for (const v1::StoredMessage& stored : messages_) bytes += TextBytes(stored.message());
  if (bytes <= limit) return std::nullopt;

  // A cut just before a user message never parts a call from its result.
  uint32_t exchanges = settings.keep_exchanges() ? settings.keep_exchanges() : 4;
  summarized_ = messages_.size();
  while (summarized_ > 0 && exchanges > 0) {
    exchanges -= messages_[--summarized_].message().role() == v1::ROLE_USER;
  }
  if (summarized_ == 0) return std::nullopt;
  std::string text = summary_.empty() ? "" : absl::StrCat("Summary so far: ", summary_, "\n");
  for (size_t i = 0; i < summarized_; ++i) Narrate(messages_[i].message(), text);
  return text;
}

store::Change::Compaction Memory::Compact(std::string summary) {
  summary_ = std::move(summary);
  const auto count = static_cast<int64_t>(std::exchange(summarized_, 0));
  messages_.erase(messages_.begin(), messages_.begin() + count);
  first_sequence_ += count;
  return {first_sequence_ - 1, summary_};
}

Messages Memory::TakeHistory(const Plan& plan) {
  Messages history;
  if (!summary_.empty()) {
    history.Add(TextMessage(v1::ROLE_USER, absl::StrCat(kSummaryLead, summary_)));
  }
  std::string binding;
  for (v1::StoredMessage& stored : messages_) {
    v1::Message& message = *history.Add() = std::move(*stored.mutable_message());
    if (binding.empty()) binding = BindingOf(plan, history[0]);
    if (stored.binding() != binding) RemoveProviderData(message);
  }
  messages_.clear();
  return history;
}

std::vector<std::string> MessagesToStore(const Plan& plan, const v1::RunState& state,
                                         const v1::RunEvent& outcome) {
  if (!outcome.has_response() && !state.progress().tools_ran()) return {};
  Messages messages =
      Export(state, static_cast<int>(state.progress().remembered()), plan.answer_tool());
  if (plan.guards_output()) RemoveUnguardedText(messages, outcome.has_response());
  if (!outcome.has_response()) {
    messages.Add(TextMessage(v1::ROLE_ASSISTANT, "(I was stopped before I could answer.)"));
  }
  std::vector<std::string> records;
  v1::StoredMessage stored;
  stored.set_binding(BindingOf(plan, state.history(0)));
  for (v1::Message& message : messages) {
    *stored.mutable_message() = std::move(message);
    records.push_back(stored.SerializeAsString());
  }
  return records;
}

}  // namespace tenon
