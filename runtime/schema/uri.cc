#include "runtime/schema/uri.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "runtime/base/text.h"

namespace tenon::schema {
namespace {

// Cuts `text` at the first `mark`, and returns what followed it.
std::optional<std::string_view> CutAt(char mark, std::string_view& text) {
  const size_t at = text.find(mark);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view after = text.substr(at + 1);
  text = text.substr(0, at);
  return after;
}

std::string WithoutDotSegments(const std::string& path) {
  std::vector<absl::string_view> kept;
  bool ends_in_dots = false;
  for (const absl::string_view segment : absl::StrSplit(path, '/')) {
    ends_in_dots = segment == "." || segment == "..";
    if (!ends_in_dots) kept.push_back(segment);
    if (segment == ".." && kept.size() > (path.starts_with('/') ? 1 : 0)) kept.pop_back();
  }
  if (ends_in_dots) kept.emplace_back("");
  return absl::StrJoin(kept, "/");
}

}  // namespace

UriParts SplitUri(std::string_view text) {
  UriParts uri;
  uri.fragment = CutAt('#', text);
  uri.query = CutAt('?', text);
  if (const size_t colon = text.find(':'); colon < text.find('/')) {
    uri.scheme = text.substr(0, colon);
    text.remove_prefix(colon + 1);
  }
  if (text.starts_with("//")) {
    const size_t end = std::min(text.find('/', 2), text.size());
    uri.authority = text.substr(2, end - 2);
    text.remove_prefix(end);
  }
  uri.path = text;
  return uri;
}

std::string ResolveUri(std::string_view base, std::string_view reference) {
  const UriParts from = SplitUri(base);
  UriParts uri = SplitUri(reference);
  std::string path(uri.path);
  if (!uri.scheme && !uri.authority) {
    uri.authority = from.authority;
    if (path.empty()) {
      path = from.path;
      if (!uri.query) uri.query = from.query;
    } else if (path[0] != '/') {
      const bool at_root = from.authority && from.path.empty();
      path.insert(0, at_root ? "/" : from.path.substr(0, from.path.rfind('/') + 1));
    }
  }
  if (!uri.scheme) uri.scheme = from.scheme;
  std::string out;
  if (uri.scheme) absl::StrAppend(&out, absl::AsciiStrToLower(Absl(*uri.scheme)), ":");
  if (uri.authority) absl::StrAppend(&out, "//", Absl(*uri.authority));
  out += WithoutDotSegments(path);
  if (uri.query) absl::StrAppend(&out, "?", Absl(*uri.query));
  return out;
}

std::string PercentDecode(std::string_view text) {
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '%' && at + 2 < text.size() && absl::ascii_isxdigit(text[at + 1]) &&
        absl::ascii_isxdigit(text[at + 2])) {
      std::from_chars(&text[at + 1], &text[at + 2] + 1, byte, 16);
      at += 2;
    }
    out += static_cast<char>(byte);
  }
  return out;
}

}  // namespace tenon::schema
