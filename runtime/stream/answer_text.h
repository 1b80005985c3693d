#pragma once

#include <string_view>

namespace tenon {

// What is left of a model's text without a leading `<think>` block, one Markdown fence around all
// the rest, and the white space around them. Call it only when the whole text is not JSON.
std::string_view AnswerText(std::string_view text);

}  // namespace tenon
