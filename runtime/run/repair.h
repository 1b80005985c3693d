#pragma once

#include <span>
#include <string>
#include <string_view>

#include "runtime/run/answer.h"
#include "runtime/run/history.h"

namespace tenon {

inline constexpr size_t kPreviewBytes = 8 * 1024;

// The head and tail of a text, within kPreviewBytes.
std::string Preview(std::string_view text);

// One line for each violation, by JSON Pointer, for a model to read.
std::string ListViolations(std::span<const schema::Violation> violations);

// The messages that follow the original request to ask for a better answer. `failed` is the reply
// as far as it was read, and `how` finishes the sentence "Answer again ...".
Messages Correction(const v1::Message& failed, const Rejection& rejection, std::string_view how);

}  // namespace tenon
