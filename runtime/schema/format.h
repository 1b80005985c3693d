#pragma once

#include <span>
#include <string_view>

namespace tenon::schema {

// A value of `format` that can be asserted.
struct Format {
  std::string_view name;
  // Shown to a model that got it wrong.
  std::string_view example;
  // Takes time linear in the text.
  bool (*accepts)(std::string_view text);
  bool portable = false;
};

std::span<const Format> Formats();

// Null for an unknown name.
const Format* FindFormat(std::string_view name);

}  // namespace tenon::schema
