#pragma once

#include <optional>
#include <string>
#include <string_view>

// URIs as the names of schemas, by RFC 3986. Real schemas put spaces and brackets into them, so
// nothing here refuses a character.
namespace tenon::schema {

struct UriParts {
  std::optional<std::string_view> scheme;
  std::optional<std::string_view> authority;
  std::string_view path;
  std::optional<std::string_view> query;
  std::optional<std::string_view> fragment;
};

UriParts SplitUri(std::string_view text);

// The document that `reference` names when it stands in the document `base`, without a fragment.
std::string ResolveUri(std::string_view base, std::string_view reference);

// A `%` without two hex digits stays as it is.
std::string PercentDecode(std::string_view text);

}  // namespace tenon::schema
