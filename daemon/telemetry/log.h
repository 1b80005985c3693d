#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/json/writer.h"

// The daemon's log: one JSON object a line, on standard error. Any thread may use it.
namespace tenon::telemetry {

enum class Level : uint8_t { kInfo, kWarn, kError };

void SetLogLevel(Level least);
bool Logs(Level level);

//   LogLine(Level::kInfo, "stopping").Add("runs", 3).Write();
class LogLine {
 public:
  LogLine(Level level, std::string_view message);
  LogLine(const LogLine&) = delete;

  // Leaves out an empty text.
  LogLine& Add(std::string_view key, std::string_view text);
  LogLine& Add(std::string_view key, int64_t number);

  // Never blocks: another thread writes lines in batches. When standard error is not read, they
  // are dropped and counted.
  void Write();
  // For a line that may be the last before a crash.
  void WriteNow();

 private:
  const Level level_;
  std::string line_;
  json::Writer writer_{line_};
};

// Waits until every line has been written, but for no more than a second.
void FlushLog();

uint64_t DroppedLogLines();

}  // namespace tenon::telemetry
