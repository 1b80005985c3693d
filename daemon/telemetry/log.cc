#include "daemon/telemetry/log.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "absl/time/clock.h"
#include "runtime/base/text.h"

namespace tenon::telemetry {
namespace {

constexpr size_t kMaxBacklogBytes = size_t{4} << 20;
constexpr auto kBatchTime = std::chrono::milliseconds(50);

std::atomic<Level> least_level = Level::kInfo;
std::atomic<uint64_t> dropped_lines = 0;

// Tools share standard error, and only a write of up to PIPE_BUF bytes stays in one piece.
void WriteLines(std::string_view lines) {
  while (!lines.empty()) {
    const size_t last = lines.rfind('\n', PIPE_BUF - 1);
    const size_t end = last == std::string_view::npos ? lines.find('\n') : last;
    const ssize_t written = write(STDERR_FILENO, lines.data(), end + 1);
    if (written < 0 && errno != EINTR) {
      dropped_lines += std::ranges::count(lines, '\n');
      return;
    }
    lines.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

class Backlog {
 public:
  // Never destroyed: the process may exit while its thread is blocked in a write.
  static Backlog& Get() {
    static auto* const backlog = new Backlog;
    return *backlog;
  }

  void Add(std::string_view line) {
    const std::lock_guard lock(mutex_);
    if (lines_.size() > kMaxBacklogBytes) {
      ++dropped_lines;
      return;
    }
    lines_ += line;
    if (std::exchange(idle_, false)) changed_.notify_all();
  }

  void Flush() {
    std::unique_lock lock(mutex_);
    hurry_ = true;
    changed_.notify_all();
    changed_.wait_for(lock, std::chrono::seconds(1), [this] { return idle_; });
    hurry_ = false;
  }

 private:
  Backlog() { std::thread(&Backlog::Work, this).detach(); }

  [[noreturn]] void Work() {
    pthread_setname_np(pthread_self(), "tenon-log");
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return !idle_; });
      changed_.wait_for(lock, kBatchTime, [this] { return hurry_; });
      const std::string batch = std::exchange(lines_, {});
      lock.unlock();
      WriteLines(batch);
      lock.lock();
      idle_ = lines_.empty();
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string lines_;
  bool idle_ = true;
  bool hurry_ = false;
};

}  // namespace

void SetLogLevel(Level least) { least_level = least; }
bool Logs(Level level) { return level >= least_level; }

LogLine::LogLine(Level level, std::string_view message) : level_(level) {
  static constexpr std::array kNames = {"info", "warn", "error"};
  line_.reserve(400);
  writer_.BeginObject();
  Add("time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone()));
  Add("level", kNames[static_cast<size_t>(level)]).Add("msg", message);
}

LogLine& LogLine::Add(std::string_view key, std::string_view text) {
  if (!text.empty()) writer_.Key(key).String(ToUtf8(text));
  return *this;
}

LogLine& LogLine::Add(std::string_view key, int64_t number) {
  writer_.Key(key).Int(number);
  return *this;
}

void LogLine::Write() {
  if (Logs(level_)) Backlog::Get().Add(line_ += "}\n");
}

void LogLine::WriteNow() {
  if (Logs(level_)) WriteLines(line_ += "}\n");
}

void FlushLog() { Backlog::Get().Flush(); }

uint64_t DroppedLogLines() { return dropped_lines; }

}  // namespace tenon::telemetry
