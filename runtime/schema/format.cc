#include "runtime/schema/format.h"

#include <arpa/inet.h>
#include <idn2.h>

#include <algorithm>
#include <chrono>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "runtime/base/text.h"
#include "runtime/json/pointer.h"
#include "runtime/schema/pattern.h"
#include "runtime/schema/uri.h"

namespace tenon::schema {
namespace {

// For the grammars below. They are never freed, since other threads may outlive `main`.
const Pattern& Whole(const std::string& grammar) {
  return *Pattern::Compile(absl::StrCat("^(?:", grammar, ")$"))->release();
}

// In `shape`, `9` stands for any digit and `f` for any hex digit.
bool HasShape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char c, char wanted) {
    if (wanted == '9') return absl::ascii_isdigit(c);
    return wanted == 'f' ? absl::ascii_isxdigit(c) : c == wanted;
  });
}

int TwoDigits(std::string_view text, size_t at) {
  return (text[at] - '0') * 10 + text[at + 1] - '0';
}

// Dates, times and durations follow RFC 3339.
bool IsDate(std::string_view text) {
  if (!HasShape(text, "9999-99-99")) return false;
  const std::chrono::year year(TwoDigits(text, 0) * 100 + TwoDigits(text, 2));
  return (year / TwoDigits(text, 5) / TwoDigits(text, 8)).ok();
}

bool IsTime(std::string_view text) {
  if (!HasShape(text.substr(0, 8), "99:99:99")) return false;
  std::string_view zone = text.substr(8);
  if (HasShape(zone.substr(0, 2), ".9")) {
    zone.remove_prefix(std::min(zone.find_first_not_of("0123456789", 1), zone.size()));
  }
  int offset = 0;
  if (HasShape(zone, "+99:99") || HasShape(zone, "-99:99")) {
    if (TwoDigits(zone, 1) > 23 || TwoDigits(zone, 4) > 59) return false;
    offset = (zone[0] == '+' ? 1 : -1) * (TwoDigits(zone, 1) * 60 + TwoDigits(zone, 4));
  } else if (zone != "Z" && zone != "z") {
    return false;
  }
  const int hour = TwoDigits(text, 0), minute = TwoDigits(text, 3), second = TwoDigits(text, 6);
  const bool may_leap = (hour * 60 + minute - offset + 1) % (24 * 60) == 0;
  return hour < 24 && minute < 60 && second < (may_leap ? 61 : 60);
}

bool IsDateTime(std::string_view text) {
  return text.size() > 11 && IsDate(text.substr(0, 10)) && absl::ascii_toupper(text[10]) == 'T' &&
         IsTime(text.substr(11));
}

bool IsDuration(std::string_view text) {
  static const Pattern& grammar = Whole(absl::StrReplaceAll(
      "P(?:(?:#D|#M(?:#D)?|#Y(?:#M(?:#D)?)?)(?:@)?|@|#W)",
      {{"#", R"(\d+)"}, {"@", R"(T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S))"}}));
  return grammar.Search(text);
}

bool IsUuid(std::string_view text) {
  return HasShape(text, "ffffffff-ffff-ffff-ffff-ffffffffffff");
}

template <int kFamily>
bool IsAddress(std::string_view text) {
  in6_addr address;
  return text.find('\0') == std::string_view::npos &&
         inet_pton(kFamily, std::string(text).c_str(), &address) == 1;
}

// RFC 1123, and IDNA 2008 for a label in Punycode or, where `international`, in Unicode.
bool IsLabel(absl::string_view label, bool international) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '-'; };
  const auto is_allowed = [&](char c) { return is_plain(c) || (international && (c & 0x80)); };
  if (label.empty() || label.front() == '-' || label.back() == '-') return false;
  if (!std::ranges::all_of(label, is_allowed)) return false;
  const bool plain = std::ranges::all_of(label, is_plain);
  if (plain && !absl::StartsWithIgnoreCase(label, "xn--")) return label.size() <= 63;
  const std::string lower = absl::AsciiStrToLower(label);
  const auto* bytes = reinterpret_cast<const uint8_t*>(lower.c_str());
  return idn2_register_u8(plain ? nullptr : bytes, plain ? bytes : nullptr, nullptr, 0) == IDN2_OK;
}

template <bool kInternational>
bool IsHostname(std::string_view text) {
  if (text.size() > (kInternational ? 4 * 253 : 253)) return false;
  const std::string dotted =
      kInternational ? absl::StrReplaceAll(Absl(text), {{"。", "."}, {"．", "."}, {"｡", "."}})
                     : std::string(text);
  for (const absl::string_view label : absl::StrSplit(dotted, '.')) {
    if (!IsLabel(label, kInternational)) return false;
  }
  return true;
}

// RFC 5321's Mailbox, or RFC 6531's.
template <bool kInternational>
bool IsEmail(std::string_view text) {
  static const Pattern& local_part = Whole(absl::StrReplaceAll(
      R"([\w!#-'*+/=?^`{-~@-]+(?:\.[\w!#-'*+/=?^`{-~@-]+)*|"(?:[ !#-[\]-~@]|\\[ -~])*")",
      {{"@", kInternational ? R"(\x80-\u{10ffff})" : ""}}));
  const size_t at = text.rfind('@');
  if (at == std::string_view::npos || !local_part.Search(text.substr(0, at))) return false;
  std::string_view domain = text.substr(at + 1);
  if (!domain.starts_with('[') || !domain.ends_with(']')) return IsHostname<kInternational>(domain);
  domain = domain.substr(1, domain.size() - 2);
  return domain.starts_with("IPv6:") ? IsAddress<AF_INET6>(domain.substr(5))
                                     : IsAddress<AF_INET>(domain);
}

// Unreserved characters, sub-delimiters, percent escapes and those in `extra`.
bool IsUriText(std::string_view text, std::string_view extra, bool international) {
  constexpr std::string_view kMarks = "-._~!$&'()*+,;=";
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (absl::ascii_isalnum(c) || std::ranges::count(kMarks, c) || std::ranges::count(extra, c)) {
      continue;
    }
    if (!(international && (c & 0x80)) && !HasShape(text.substr(at, 3), "%ff")) return false;
  }
  return true;
}

bool IsAuthority(std::string_view text, bool international) {
  if (const size_t at = text.find('@'); at != std::string_view::npos) {
    if (!IsUriText(text.substr(0, at), ":", international)) return false;
    text.remove_prefix(at + 1);
  }
  const size_t before_port = text.find_last_not_of("0123456789");
  if (before_port != std::string_view::npos && text[before_port] == ':') {
    text = text.substr(0, before_port);
  }
  if (!text.starts_with('[') || !text.ends_with(']')) return IsUriText(text, "", international);
  static const Pattern& future = Whole(R"(\[[vV][\da-fA-F]+\.[\w.~!$&-,;=:-]+\])");
  return IsAddress<AF_INET6>(text.substr(1, text.size() - 2)) || future.Search(text);
}

// RFC 3986, or RFC 3987.
template <bool kRelative, bool kInternational>
bool IsUri(std::string_view text) {
  const UriParts uri = SplitUri(text);
  const auto in_scheme = [](char c) {
    return absl::ascii_isalnum(c) || c == '+' || c == '-' || c == '.';
  };
  if (uri.scheme ? uri.scheme->empty() || !absl::ascii_isalpha(uri.scheme->front()) ||
                       !std::ranges::all_of(*uri.scheme, in_scheme)
                 : !kRelative) {
    return false;
  }
  return IsAuthority(uri.authority.value_or(""), kInternational) &&
         IsUriText(uri.path, ":@/", kInternational) &&
         IsUriText(uri.query.value_or(""), ":@/?", kInternational) &&
         IsUriText(uri.fragment.value_or(""), ":@/?", kInternational);
}

// RFC 6570.
bool IsUriTemplate(std::string_view text) {
  static const Pattern& grammar = Whole(absl::StrReplaceAll(
      R"((?:[^\0- "%<>\\^`{|}\x7f]|%[\da-fA-F]{2}|\{[+#./;?&=,!@|]?VAR(?:,VAR)*\})*)",
      {{"VAR", R"((?:\w|%[\da-fA-F]{2})(?:\.?(?:\w|%[\da-fA-F]{2}))*(?::[1-9]\d{0,3}|\*)?)"}}));
  return grammar.Search(text);
}

bool IsPointer(std::string_view text) { return json::SplitPointer(text).has_value(); }

bool IsRelativePointer(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  if (digits == 0 || (digits > 1 && text[0] == '0')) return false;
  return text.substr(digits) == "#" || IsPointer(text.substr(digits));
}

constexpr Format kFormats[] = {
    {"date-time", "2030-01-31T09:30:00Z", IsDateTime, true},
    {"time", "09:30:00Z", IsTime, true},
    {"date", "2030-01-31", IsDate, true},
    {"duration", "P1DT12H", IsDuration, true},
    {"email", "name@example.com", IsEmail<false>, true},
    {"hostname", "www.example.com", IsHostname<false>, true},
    {"ipv4", "192.0.2.1", IsAddress<AF_INET>, true},
    {"ipv6", "2001:db8::1", IsAddress<AF_INET6>, true},
    {"uuid", "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c", IsUuid, true},
    {"uri", "https://example.com/path", IsUri<false, false>},
    {"uri-reference", "/path?query", IsUri<true, false>},
    {"iri", "https://example.com/path", IsUri<false, true>},
    {"iri-reference", "/path?query", IsUri<true, true>},
    {"uri-template", "/users/{id}", IsUriTemplate},
    {"idn-email", "name@example.com", IsEmail<true>},
    {"idn-hostname", "www.example.com", IsHostname<true>},
    {"json-pointer", "/items/0", IsPointer},
    {"relative-json-pointer", "1/name", IsRelativePointer},
    {"regex", "^[a-z]+$", Pattern::IsEcma},
};

}  // namespace

std::span<const Format> Formats() { return kFormats; }

const Format* FindFormat(std::string_view name) {
  const auto* found = std::ranges::find(kFormats, name, &Format::name);
  return found == std::end(kFormats) ? nullptr : found;
}

}  // namespace tenon::schema
