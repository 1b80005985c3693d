#include "providers/yaml/node.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "runtime/base/text.h"
#include "runtime/json/number.h"
#include "runtime/json/pointer.h"
#include "runtime/json/writer.h"

namespace tenon::yaml {
namespace {

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

// Removes and returns up to `most` leading characters that are in `set`.
std::string_view Take(std::string_view& text, std::string_view set, size_t most = SIZE_MAX) {
  const std::string_view taken = text.substr(0, std::min(text.find_first_not_of(set), most));
  text.remove_prefix(taken.size());
  return taken;
}

struct Decimal {
  std::string_view sign, whole, point, fraction, exponent;
};

std::optional<Decimal> ReadDecimal(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  Decimal number{.sign = Take(text, "+-", 1),
                 .whole = Take(text, kDigits),
                 .point = Take(text, ".", 1),
                 .fraction = Take(text, kDigits),
                 .exponent = text};
  if (number.whole.empty() && number.fraction.empty()) return std::nullopt;
  if (!Take(text, "eE", 1).empty()) {
    Take(text, "+-", 1);
    if (Take(text, kDigits).empty()) return std::nullopt;
  }
  return text.empty() ? std::optional(number) : std::nullopt;
}

// 16 for a hexadecimal integer, 8 for an octal one, else 0.
int BaseOf(std::string_view text) {
  const auto has = [text](std::string_view prefix, std::string_view digits) {
    return text.size() > 2 && text.starts_with(prefix) &&
           text.find_first_not_of(digits, 2) == std::string_view::npos;
  };
  if (has("0x", "0123456789abcdefABCDEF")) return 16;
  return has("0o", "01234567") ? 8 : 0;
}

absl::StatusOr<std::string> NumberToJson(const Node& node) {
  const std::string& text = node.text;
  if (const std::optional<Decimal> number = ReadDecimal(text)) {
    if (number->whole.size() > 1 && number->whole[0] == '0') {
      return node.mark.Error(text, " is ambiguous: put it in quotes for a string, or drop the ",
                             "leading zero for a number");
    }
    if (std::ranges::count_if(number->exponent, absl::ascii_isdigit) > json::kMaxExponentDigits) {
      return node.mark.Error("the exponent is longer than ", json::kMaxExponentDigits,
                             " digits; put it in quotes for a string");
    }
    return absl::StrCat(
        number->sign == "-" ? "-" : "", number->whole.empty() ? "0" : Absl(number->whole),
        number->fraction.empty() ? "" : ".", Absl(number->fraction), Absl(number->exponent));
  }
  uint64_t value = 0;
  if (const int base = BaseOf(text);
      base != 0 &&
      std::from_chars(&text[2], text.data() + text.size(), value, base).ec == std::errc()) {
    return absl::StrCat(value);
  }
  return node.mark.Error("JSON has no number ", text, "; put it in quotes for a string");
}

absl::Status Write(const Node& node, json::Writer& out) {
  switch (node.kind) {
    case Node::Kind::kNull:
      out.Null();
      break;
    case Node::Kind::kBool:
      out.Bool(node.is_true());
      break;
    case Node::Kind::kNumber: {
      TENON_ASSIGN_OR_RETURN(const std::string digits, NumberToJson(node));
      out.Raw(digits);
      break;
    }
    case Node::Kind::kString:
      out.String(node.text);
      break;
    case Node::Kind::kList:
      out.BeginArray();
      for (const Node& item : node.items) TENON_RETURN_IF_ERROR(Write(item, out));
      out.EndArray();
      break;
    case Node::Kind::kMap:
      out.BeginObject();
      for (const Entry& entry : node.entries) {
        TENON_RETURN_IF_ERROR(Write(entry.value, out.Key(entry.key)));
      }
      out.EndObject();
      break;
  }
  return absl::OkStatus();
}

}  // namespace

std::string Mark::ToString() const {
  return absl::StrCat(file ? *file : "", ":", line, ":", column);
}

const Node* Node::Find(std::string_view key) const {
  const auto entry = std::ranges::find(entries, key, &Entry::key);
  return entry == entries.end() ? nullptr : &entry->value;
}

std::string Node::Describe() const {
  constexpr size_t kLongest = 40;
  if (is_null()) return "nothing";
  if (is_list()) return "a list";
  if (is_map()) return "a map";
  const std::string head =
      absl::StrCat(Absl(Head(text, kLongest)), text.size() > kLongest ? "..." : "");
  return kind == Kind::kString ? json::Quote(head) : head;
}

Node::Kind KindOfPlain(std::string_view text) {
  if (IsOneOf(text, {"", "~", "null", "Null", "NULL"})) return Node::Kind::kNull;
  if (IsOneOf(text, {"true", "True", "TRUE", "false", "False", "FALSE"})) return Node::Kind::kBool;
  if (ReadDecimal(text) || BaseOf(text) != 0 || IsOneOf(text, {".nan", ".NaN", ".NAN"})) {
    return Node::Kind::kNumber;
  }
  Take(text, "+-", 1);
  return IsOneOf(text, {".inf", ".Inf", ".INF"}) ? Node::Kind::kNumber : Node::Kind::kString;
}

absl::StatusOr<std::string> ToJson(const Node& node) {
  std::string text;
  json::Writer writer(text);
  TENON_RETURN_IF_ERROR(Write(node, writer));
  return text;
}

Mark Locate(const Node& root, std::string_view pointer) {
  const Node* node = &root;
  Mark mark = root.mark;
  for (const std::string& key : json::SplitPointer(pointer).value_or(std::vector<std::string>())) {
    const auto entry = std::ranges::find(node->entries, key, &Entry::key);
    size_t index = 0;
    if (entry != node->entries.end()) {
      mark = entry->mark;
      node = &entry->value;
    } else if (absl::SimpleAtoi(key, &index) && index < node->items.size()) {
      node = &node->items[index];
      mark = node->mark;
    } else {
      break;
    }
  }
  return mark;
}

}  // namespace tenon::yaml
