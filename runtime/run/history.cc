#include "runtime/run/history.h"

#include <algorithm>
#include <array>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "runtime/base/status.h"
#include "runtime/json/document.h"

namespace tenon {
namespace {

template <typename Predicate>
bool RemoveParts(v1::Message& message, Predicate unwanted) {
  auto& parts = *message.mutable_parts();
  const int before = parts.size();
  parts.erase(std::remove_if(parts.begin(), parts.end(), unwanted), parts.end());
  return parts.size() != before;
}

bool MayHold(v1::Role role, const v1::Part& part) {
  switch (part.content_case()) {
    case v1::Part::kText:
      return role != v1::ROLE_TOOL;
    case v1::Part::kMedia:
      return role == v1::ROLE_USER;
    case v1::Part::kToolResult:
      return role == v1::ROLE_TOOL;
    default:
      return role == v1::ROLE_ASSISTANT;
  }
}

// Follows a conversation one message at a time.
class ConversationCheck {
 public:
  absl::Status Add(const v1::Message& message) {
    if (message.role() < v1::ROLE_USER || message.role() > v1::ROLE_TOOL) {
      return InvalidArgument("it needs a role");
    }
    if (message.role() != v1::ROLE_TOOL) TENON_RETURN_IF_ERROR(CheckAnswered());
    if (message.role() != v1::ROLE_ASSISTANT && std::ranges::all_of(message.parts(), IsBlank)) {
      return InvalidArgument("it is empty");
    }
    for (const v1::Part& part : message.parts()) {
      if (!MayHold(message.role(), part)) {
        return InvalidArgument("it has a part that ", v1::Role_Name(message.role()),
                               " cannot have");
      }
      TENON_RETURN_IF_ERROR(AddPart(part));
    }
    return message.role() == v1::ROLE_TOOL ? CheckAnswered() : absl::OkStatus();
  }

 private:
  static bool IsBlank(const v1::Part& part) { return part.has_text() && part.text().empty(); }

  absl::Status CheckAnswered() const {
    if (open_.empty()) return absl::OkStatus();
    return InvalidArgument("the tool call \"", *open_.begin(), "\" has no result");
  }

  absl::Status CheckJson(const char* field, const std::string& text) {
    const absl::Status status = json_.Parse(text);
    return status.ok() ? status : Within(field, status);
  }

  absl::Status AddPart(const v1::Part& part) {
    if (part.has_provider_data()) {
      TENON_RETURN_IF_ERROR(CheckJson("provider_data", part.provider_data().data_json()));
    }
    if (part.has_media()) return CheckMedia(part.media());
    if (part.has_tool_call()) return AddCall(part.tool_call());
    if (part.has_tool_result()) return AddResult(part.tool_result());
    return absl::OkStatus();
  }

  absl::Status AddCall(const v1::ToolCall& call) {
    if (call.id().empty() || call.name().empty() || !seen_.insert(call.id()).second) {
      return InvalidArgument("each tool call needs a name and an id of its own");
    }
    open_.insert(call.id());
    TENON_RETURN_IF_ERROR(CheckJson("arguments_json", call.arguments_json()));
    if (!json_.root().is_object()) return InvalidArgument("arguments_json must be an object");
    return absl::OkStatus();
  }

  absl::Status AddResult(const v1::ToolResult& result) {
    if (open_.erase(result.call_id()) == 0) {
      return InvalidArgument("the result for \"", result.call_id(), "\" answers no open call");
    }
    for (const v1::Media& media : result.media()) TENON_RETURN_IF_ERROR(CheckMedia(media));
    return result.has_error() ? absl::OkStatus() : CheckJson("result_json", result.result_json());
  }

  absl::flat_hash_set<absl::string_view> seen_;
  absl::flat_hash_set<absl::string_view> open_;
  json::Document json_;
};

}  // namespace

v1::Message TextMessage(v1::Role role, std::string text) {
  v1::Message message;
  message.set_role(role);
  message.add_parts()->set_text(std::move(text));
  return message;
}

std::string TextOf(const v1::Message& message) {
  std::string text;
  for (const v1::Part& part : message.parts()) text += part.text();
  return text;
}

std::string ReasoningOf(const v1::Message& message) {
  std::string text;
  for (const v1::Part& part : message.parts()) text += part.reasoning();
  return text;
}

absl::Status CheckMedia(const v1::Media& media) {
  constexpr std::array<absl::string_view, 5> kTypes = {"image/png", "image/jpeg", "image/gif",
                                                       "image/webp", "application/pdf"};
  if (std::ranges::find(kTypes, media.media_type()) == kTypes.end()) {
    return InvalidArgument("the media type \"", media.media_type(), "\" is not one of ",
                           absl::StrJoin(kTypes, ", "));
  }
  return media.data().empty() ? InvalidArgument("an attachment has no data") : absl::OkStatus();
}

absl::Status CheckMessages(const Messages& messages) {
  if (messages.empty()) return InvalidArgument("the request needs a prompt or messages");
  ConversationCheck check;
  for (int i = 0; i < messages.size(); ++i) {
    const absl::Status status = check.Add(messages[i]);
    if (!status.ok()) return Within(absl::StrCat("message ", i + 1), status);
  }
  if (messages.rbegin()->role() == v1::ROLE_ASSISTANT) {
    return InvalidArgument("the last message is the assistant's; add a prompt or the tool results");
  }
  return absl::OkStatus();
}

Messages Export(const v1::RunState& state, int from, std::string_view answer_tool) {
  const auto is_answer = [answer_tool](const v1::Part& part) {
    return !answer_tool.empty() &&
           (part.tool_call().name() == answer_tool || part.tool_result().name() == answer_tool);
  };
  const auto& scratch = state.progress().scratch();
  Messages messages;
  bool after_gap = false;
  for (int i = from; i < state.history_size(); ++i) {
    if (std::ranges::find(scratch, static_cast<uint32_t>(i)) != scratch.end()) {
      after_gap = true;
      continue;
    }
    v1::Message message = state.history(i);
    after_gap |= RemoveParts(message, is_answer);
    if (after_gap) RemoveProviderData(message);
    if (!message.parts().empty()) messages.Add(std::move(message));
  }
  return messages;
}

void RemoveUnguardedText(Messages& messages, bool ends_in_answer) {
  for (int i = 0; i < messages.size(); ++i) {
    if (messages[i].role() != v1::ROLE_ASSISTANT) continue;
    const bool is_answer = ends_in_answer && i + 1 == messages.size();
    RemoveProviderData(messages[i]);
    if (!is_answer) RemoveParts(messages[i], [](const v1::Part& part) { return part.has_text(); });
  }
}

void RemoveProviderData(v1::Message& message) {
  RemoveParts(message, [](const v1::Part& part) {
    return part.has_reasoning() || part.content_case() == v1::Part::CONTENT_NOT_SET;
  });
  for (v1::Part& part : *message.mutable_parts()) part.clear_provider_data();
}

void AddUsage(const v1::Usage& more, v1::Usage& total) {
  total.set_input_tokens(total.input_tokens() + more.input_tokens());
  total.set_output_tokens(total.output_tokens() + more.output_tokens());
  total.set_cache_read_tokens(total.cache_read_tokens() + more.cache_read_tokens());
  total.set_cache_write_tokens(total.cache_write_tokens() + more.cache_write_tokens());
  total.set_reasoning_tokens(total.reasoning_tokens() + more.reasoning_tokens());
  total.set_requests(total.requests() + more.requests());
  total.set_incomplete(total.incomplete() || more.incomplete());
}

}  // namespace tenon
