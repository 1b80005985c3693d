#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// JSON Pointers, RFC 6901.
namespace tenon::json {

// Appends `/` and one step, escaped.
void AppendToPointer(std::string& pointer, std::string_view key);
void AppendToPointer(std::string& pointer, size_t index);

// The unescaped steps; nothing if `pointer` is malformed.
std::optional<std::vector<std::string>> SplitPointer(std::string_view pointer);

}  // namespace tenon::json
