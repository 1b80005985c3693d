#pragma once

#include <string>
#include <string_view>

namespace tenon::wire {

// Builds valid UTF-8 from fragments that may cut a character between its bytes, or between its
// surrogates as json::Syntax::kEnvelope spells them. What can never be valid becomes U+FFFD.
class TextJoiner {
 public:
  // These return what they added to text().
  std::string_view Append(std::string_view fragment);
  std::string_view Flush();

  const std::string& text() const { return text_; }
  std::string Take() { return std::move(text_); }

 private:
  std::string text_;
  // The start of a character whose end may still come.
  std::string held_;
};

// The text of a single fragment.
std::string Clean(std::string_view fragment);

}  // namespace tenon::wire
