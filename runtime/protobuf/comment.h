#pragma once

#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/descriptor.h"
#include "runtime/base/text.h"

namespace tenon {

// The comments before and after a message, field, method or other descriptor, without indentation
// or blank lines. Empty if its file has no source info.
template <typename Element>
std::string CommentOf(const Element& element) {
  google::protobuf::SourceLocation source;
  if (!element.GetSourceLocation(&source)) return {};
  std::vector<std::string> lines = absl::StrSplit(
      source.leading_comments + "\n" + source.trailing_comments, '\n', absl::SkipWhitespace());
  for (std::string& line : lines) absl::StripAsciiWhitespace(&line);
  return ToUtf8(absl::StrJoin(lines, "\n"));
}

}  // namespace tenon
