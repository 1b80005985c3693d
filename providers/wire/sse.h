#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tenon::wire {

// Splits a stream of server-sent events, however its bytes arrive.
class SseParser {
 public:
  static constexpr size_t kMaxEventBytes = size_t{32} << 20;

  // Valid until the next call to the parser.
  struct Event {
    bool is_error = false;
    std::string_view data;
  };

  // Consumes `bytes` up to the end of the next event, or all of them if they end none.
  std::optional<Event> Next(std::string_view& bytes);

  // What the body's end left unterminated, as events. Call it until there is none.
  std::optional<Event> Flush();

  // Whether one event has passed the limit. The caller must then stop.
  bool overflowed() const { return line_.size() + data_.size() + stray_.size() > kMaxEventBytes; }

 private:
  // Returns whether the line ended an event.
  bool ReadLine(std::string_view line);
  Event Dispatch();

  // The start of a line whose end has not arrived.
  std::string line_;
  std::string data_;
  // Lines that are no field. Gemini ends a failing stream with a bare JSON body.
  std::string stray_;
  bool is_error_ = false;
  bool dispatched_ = false;
};

}  // namespace tenon::wire
