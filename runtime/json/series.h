#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "runtime/json/document.h"

namespace tenon::json {

// Parses the events of a provider's stream, with the results of Syntax::kEnvelope. Most events
// repeat an earlier one but for a string or a counter, so it compares each with the last one that
// it parsed in full, and reads only the values that differ.
class Series {
 public:
  absl::Status Parse(std::string_view text);

  // Valid until the next Parse, and while the text of the last one lives.
  Value root() const { return document_.root(); }

 private:
  static constexpr size_t kMaxModelBytes = 2048;
  static constexpr size_t kMaxChanges = 3;

  // A string or a number of the model event.
  struct Slot {
    // Of its first character, after any quote.
    size_t offset;
    Value* place;
    Value original;
  };

  void AddSlots(const Value& value, const char* copy);
  bool Patch(std::string_view text);
  // Reads the value that begins `text` at `offset` into a slot, and returns its end; npos if it is
  // not of the slot's kind.
  size_t Fill(const Slot& slot, std::string_view text, size_t offset);

  Document document_;
  // The text of `document_`, or empty if events are not compared with it.
  std::string model_;
  // In the order of the text.
  std::vector<Slot> slots_;
  std::array<const Slot*, kMaxChanges> changed_{};
  size_t changes_ = 0;
  // These hold changed strings that had escapes.
  std::array<Document, kMaxChanges> unescaped_;
};

}  // namespace tenon::json
