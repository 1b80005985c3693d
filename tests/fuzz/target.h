#pragma once

#include <cstddef>
#include <source_location>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/json/document.h"

namespace tenon::fuzz {

// At namespace scope, adds a target that TENON_FUZZ_TARGET can name.
struct Target {
  Target(std::string_view name, void (*run)(std::string_view input));
};

// Aborts, printing `evidence`, unless the property holds.
void Require(bool holds, std::string_view evidence = {},
             std::source_location where = std::source_location::current());
void RequireSame(std::string_view a, std::string_view b,
                 std::source_location where = std::source_location::current());
void RequireUtf8(std::string_view text,
                 std::source_location where = std::source_location::current());
json::Document RequireJson(std::string_view text,
                           std::source_location where = std::source_location::current());

// The first line, and all the rest.
std::pair<std::string_view, std::string_view> FirstLine(std::string_view input);

std::vector<std::string_view> Lines(std::string_view input);

// `bytes` cut into short pieces, at places that depend only on them.
std::vector<std::string_view> Pieces(std::string_view bytes);

}  // namespace tenon::fuzz
