#include "daemon/telemetry/exporter.h"

#include <pthread.h>

#include <algorithm>
#include <iterator>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "daemon/telemetry/log.h"
#include "daemon/telemetry/span.h"
#include "runtime/base/text.h"

namespace tenon::telemetry {
namespace {

constexpr int kMaxAttempts = 4;

// OTLP names the statuses that may be retried.
bool MayRetry(const absl::StatusOr<http::Response>& answer) {
  if (!answer.ok()) return absl::IsUnavailable(answer.status());
  return answer->status == 429 || (answer->status >= 502 && answer->status <= 504);
}

Duration PauseAfter(int attempt, const absl::StatusOr<http::Response>& answer) {
  uint32_t seconds = 0;
  if (answer.ok() && absl::SimpleAtoi(Absl(http::Find(answer->headers, "retry-after")), &seconds)) {
    return std::chrono::seconds(std::min(seconds, 60U));
  }
  return std::chrono::milliseconds(250 << attempt);
}

}  // namespace

Exporter::Exporter(TraceSettings settings)
    : settings_(std::move(settings)), thread_([this] {
        pthread_setname_np(pthread_self(), "tenon-traces");
        loop_.Run();
        step_.reset();
        last_call_.reset();
      }) {}

Exporter::~Exporter() {
  loop_.Post([this] {
    last_call_ = loop_.After(std::chrono::seconds(2), [this] { loop_.Stop(); });
    Schedule(true);
  });
  thread_.join();
}

void Exporter::Add(std::string span) {
  const std::lock_guard lock(mutex_);
  if (queue_.size() == settings_.max_queue) {
    ++dropped_;
    return;
  }
  queue_.push_back(std::move(span));
  if (queue_.size() == 1 || queue_.size() == settings_.max_batch) {
    loop_.Post([this] { Schedule(false); });
  }
}

void Exporter::Schedule(bool overdue) {
  if (!batch_.empty()) return;
  std::unique_lock lock(mutex_);
  if (queue_.empty()) {
    if (last_call_) loop_.Stop();
    return;
  }
  if (queue_.size() < settings_.max_batch && !overdue && !last_call_) {
    if (!step_) step_ = loop_.After(settings_.delay, [this] { Schedule(true); });
    return;
  }
  const auto end = queue_.begin() + std::min<ptrdiff_t>(std::ssize(queue_), settings_.max_batch);
  std::move(queue_.begin(), end, std::back_inserter(batch_));
  queue_.erase(queue_.begin(), end);
  lock.unlock();
  Send(1);
}

void Exporter::Send(int attempt) {
  http::Request request = settings_.request;
  request.body = EncodeExport(settings_.resource, batch_);
  step_ = http::Fetch(
      loop_, std::move(request), {.timeout = settings_.timeout},
      [this, attempt](const absl::StatusOr<http::Response>& answer) { OnAnswer(attempt, answer); });
}

void Exporter::OnAnswer(int attempt, const absl::StatusOr<http::Response>& answer) {
  if (MayRetry(answer) && attempt < kMaxAttempts && !last_call_) {
    step_ = loop_.After(PauseAfter(attempt, answer), [this, attempt] { Send(attempt + 1); });
    return;
  }
  const bool failed = !answer.ok() || answer->status / 100 != 2;
  if (failed) dropped_ += batch_.size();
  if (failed && !failing_) {
    LogLine(Level::kError, "cannot export spans")
        .Add("problem", answer.ok() ? absl::StrCat("HTTP status ", answer->status)
                                    : std::string(answer.status().message()))
        .Write();
  }
  failing_ = failed;
  batch_.clear();
  const Pending finished = std::move(step_);
  Schedule(false);
}

}  // namespace tenon::telemetry
