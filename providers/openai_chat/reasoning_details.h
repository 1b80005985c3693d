#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "providers/wire/text_joiner.h"
#include "runtime/json/value.h"
#include "runtime/json/writer.h"

namespace tenon::openai_chat {

// Joins the streamed fragments of OpenRouter's `reasoning_details` into the entries that it wants
// back. A signature covers the whole text of its entry.
class ReasoningDetails {
 public:
  // Returns the number of bytes kept.
  size_t Add(json::Value fragment);

  bool empty() const { return entries_.empty(); }
  void Write(json::Writer& out) const;

 private:
  struct Entry {
    std::string type;
    int64_t index = 0;
    wire::TextJoiner text;
    // The other members, as JSON text.
    std::map<std::string, std::string, std::less<>> members;
  };

  std::vector<Entry> entries_;
};

}  // namespace tenon::openai_chat
