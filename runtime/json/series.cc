#include "runtime/json/series.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "absl/strings/match.h"
#include "runtime/base/text.h"

namespace tenon::json {
namespace {

constexpr size_t kNone = std::string_view::npos;

size_t CommonPrefix(std::string_view a, std::string_view b) {
  const size_t size = std::min(a.size(), b.size());
  size_t at = 0;
  while (at + sizeof(uint64_t) <= size && std::memcmp(&a[at], &b[at], sizeof(uint64_t)) == 0) {
    at += sizeof(uint64_t);
  }
  while (at < size && a[at] == b[at]) ++at;
  return at;
}

// The closing quote of the string whose content begins at `at`. `plain` is cleared if the content
// has anything that needs a parser's attention.
size_t StringEnd(std::string_view text, size_t at, bool& plain) {
  for (; at < text.size(); ++at) {
    const auto c = static_cast<unsigned char>(text[at]);
    if (c == '"') return at;
    if (c == '\\' || c < 0x20) plain = false;
    at += c == '\\';
  }
  return kNone;
}

}  // namespace

absl::Status Series::Parse(std::string_view text) {
  for (; changes_ > 0; --changes_)
    *changed_[changes_ - 1]->place = changed_[changes_ - 1]->original;
  if (!model_.empty() && Patch(text)) return absl::OkStatus();

  changes_ = 0;
  model_.clear();
  slots_.clear();
  absl::Status status = document_.Parse(text, Syntax::kEnvelope);
  // The parser works in a copy of the text, so a value's address gives its offset. That does not
  // hold when it has had to respell a surrogate.
  if (!root().members().empty() && text.size() <= kMaxModelBytes &&
      !absl::StrContains(Absl(text), "\\ud") && !absl::StrContains(Absl(text), "\\uD")) {
    model_ = text;
    AddSlots(root(), root().members()[0].key.data() - (text.find('"') + 1));
  }
  return status;
}

void Series::AddSlots(const Value& value, const char* copy) {
  for (const Value& item : value.items()) AddSlots(item, copy);
  for (const Member& member : value.members()) AddSlots(member.value, copy);
  if (!value.is_string() && !value.is_number()) return;
  const char* const text = (value.is_string() ? value.string() : value.digits()).data();
  // The value is in the document's arena, which this class owns.
  slots_.push_back({static_cast<size_t>(text - copy), const_cast<Value*>(&value), value});
}

bool Series::Patch(std::string_view text) {
  const std::string_view model = model_;
  auto next = slots_.begin();
  for (size_t in_model = 0, in_text = 0;;) {
    const size_t same = CommonPrefix(model.substr(in_model), text.substr(in_text));
    const size_t differs = in_model + same;
    if (differs == model.size()) return in_text + same == text.size();

    // Only the last value that begins before the difference can contain it.
    const auto after = std::ranges::upper_bound(next, slots_.end(), differs, {}, &Slot::offset);
    if (after == next || changes_ == kMaxChanges) return false;
    const Slot& slot = after[-1];
    bool plain = true;
    const size_t end = slot.original.is_string() ? StringEnd(model, slot.offset, plain)
                                                 : slot.offset + slot.original.digits().size();
    if (differs > end) return false;
    in_text = Fill(slot, text, in_text + (slot.offset - in_model));
    if (in_text == kNone) return false;
    changed_[changes_++] = &slot;
    in_model = end;
    next = after;
  }
}

size_t Series::Fill(const Slot& slot, std::string_view text, size_t offset) {
  if (slot.original.is_number()) {
    const size_t end = text.find_first_not_of("0123456789", offset);
    if (end == kNone || end == offset || (text[offset] == '0' && end > offset + 1)) return kNone;
    *slot.place = Value::Number(text.substr(offset, end - offset));
    return end;
  }
  bool plain = true;
  const size_t end = StringEnd(text, offset, plain);
  if (end == kNone) return kNone;
  if (plain) {
    *slot.place = Value::String(text.substr(offset, end - offset));
    return end;
  }
  Document& string = unescaped_[changes_];
  if (!string.Parse(text.substr(offset - 1, end - offset + 2), Syntax::kEnvelope).ok())
    return kNone;
  *slot.place = string.root();
  return end;
}

}  // namespace tenon::json
