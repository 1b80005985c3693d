#include "providers/wire/sse.h"

#include <utility>

namespace tenon::wire {

std::optional<SseParser::Event> SseParser::Next(std::string_view& bytes) {
  if (std::exchange(dispatched_, false)) data_.clear();
  while (!bytes.empty()) {
    const size_t end = bytes.find('\n');
    if (end == std::string_view::npos) {
      line_ += std::exchange(bytes, {});
      break;
    }
    std::string_view line = bytes.substr(0, end);
    bytes.remove_prefix(end + 1);
    if (!line_.empty()) line = line_.append(line);
    if (line.ends_with('\r')) line.remove_suffix(1);
    const bool ended = ReadLine(line);
    line_.clear();
    if (ended) return Dispatch();
  }
  return std::nullopt;
}

std::optional<SseParser::Event> SseParser::Flush() {
  std::string_view end = "\n\n";
  if (const std::optional<Event> event = Next(end)) return event;
  if (!stray_.starts_with('{')) return std::nullopt;
  data_ = std::exchange(stray_, {});
  is_error_ = true;
  return Dispatch();
}

bool SseParser::ReadLine(std::string_view line) {
  if (line.empty()) {
    if (data_.empty()) is_error_ = false;
    return !data_.empty();
  }
  const size_t colon = line.find(':');
  const std::string_view field = line.substr(0, colon);
  std::string_view value = colon == std::string_view::npos ? "" : line.substr(colon + 1);
  if (value.starts_with(' ')) value.remove_prefix(1);

  // llama.cpp has reported failures in a field named `error`.
  if (field == "data" || field == "error") {
    if (!data_.empty()) data_ += '\n';
    data_ += value;
    is_error_ |= field == "error";
  } else if (field == "event") {
    is_error_ = value == "error";
  } else if (!field.empty() && (!stray_.empty() || line.starts_with('{'))) {
    stray_ += line;
  }
  return false;
}

SseParser::Event SseParser::Dispatch() {
  dispatched_ = true;
  return {std::exchange(is_error_, false), data_};
}

}  // namespace tenon::wire
