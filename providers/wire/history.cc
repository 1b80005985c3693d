#include "providers/wire/history.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"

namespace tenon::wire {
namespace {

constexpr size_t kShortId = 9;

bool IsLegal(std::string_view id, CallIds style, bool own) {
  if (style == CallIds::kNineCharacters) {
    return id.size() == kShortId && std::ranges::all_of(id, absl::ascii_isalnum);
  }
  const std::string_view marks = own && style == CallIds::kPunctuated ? "_-.:" : "_-";
  // OpenAI's Chat Completions takes 40 characters, and others issue longer ids themselves.
  return !id.empty() && id.size() <= (own ? 64 : 40) && std::ranges::all_of(id, [marks](char c) {
    return absl::ascii_isalnum(c) || marks.find(c) != std::string_view::npos;
  });
}

// Stands for a user's message with nothing in it, which providers refuse.
const v1::Part& Placeholder() {
  static const v1::Part* const kPart = [] {
    auto* part = new v1::Part;
    part->set_text("(empty)");
    return part;
  }();
  return *kPart;
}

bool IsWorthSending(const Piece& piece, bool assistant) {
  const v1::Part& part = *piece.part;
  if (piece.data.exists() || (part.has_text() && !IsBlank(part.text()))) return true;
  return assistant ? part.has_tool_call() : part.has_tool_result() || part.has_media();
}

bool SaysSomething(const Piece& piece) {
  const v1::Part& part = *piece.part;
  return !part.has_reasoning() && !(part.has_text() && IsBlank(part.text()));
}

}  // namespace

bool IsBlank(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isspace); }

History::History(const ModelRequest& request, std::string_view provider, CallIds ids)
    : provider_(provider), style_(ids) {
  for (const v1::Message* message : request.messages) Add(*message);
  for (Turn& turn : turns_) {
    if (turn.pieces.empty()) turn.pieces.push_back({&Placeholder()});
  }
}

void History::Add(const v1::Message& message) {
  const bool assistant = message.role() == v1::ROLE_ASSISTANT;
  std::vector<Piece> pieces;
  for (const v1::Part& part : message.parts()) {
    Piece piece{&part, assistant ? DataOf(part) : json::Value()};
    if (!IsWorthSending(piece, assistant)) continue;
    AssignId(piece);
    pieces.push_back(std::move(piece));
  }
  if (assistant && std::ranges::none_of(pieces, SaysSomething)) return;
  if (turns_.empty() || turns_.back().assistant != assistant) {
    turns_.push_back({assistant, std::move(pieces)});
  } else {
    std::ranges::move(pieces, std::back_inserter(turns_.back().pieces));
  }
}

// A caller may have written the data, so it is parsed rather than pasted into the request.
json::Value History::DataOf(const v1::Part& part) {
  const v1::ProviderData& data = part.provider_data();
  if (data.provider() != provider_ || data.data_json() == "{}") return {};
  json::Document& document = documents_.emplace_back();
  const bool usable = document.Parse(data.data_json()).ok() && document.root().is_object();
  return usable ? document.root() : json::Value();
}

void History::AssignId(Piece& piece) {
  const v1::Part& part = *piece.part;
  if (part.has_tool_result()) {
    const Piece& call = calls_[part.tool_result().call_id()];
    piece.call_id = call.call_id;
    piece.own_id = call.own_id;
  }
  if (!part.has_tool_call()) return;

  const v1::ToolCall& call = part.tool_call();
  const auto claim = [&](const std::string& id, bool own) {
    piece.call_id = id;
    return IsLegal(id, style_, own) && used_ids_.insert(id).second;
  };
  piece.own_id =
      part.provider_data().provider() == provider_ && claim(call.provider_call_id(), true);
  bool claimed = piece.own_id || claim(call.id(), false);
  for (size_t salt = used_ids_.size(); !claimed; ++salt) {
    const std::string digits = Fingerprint(absl::StrCat(salt, " ", call.id()));
    claimed = claim(
        style_ == CallIds::kNineCharacters ? digits.substr(0, kShortId) : "call_" + digits, false);
  }
  calls_[call.id()] = piece;
}

}  // namespace tenon::wire
