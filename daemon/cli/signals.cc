#include "daemon/cli/signals.h"

#include <semaphore.h>

#include <atomic>
#include <csignal>

#include "absl/time/time.h"

namespace tenon::cli {
namespace {

// Posting to a semaphore is among the few things that a signal handler may do.
sem_t wake;
std::atomic<bool> stop_asked = false;
std::atomic<bool> reload_asked = false;

void Handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = flags | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

void HandleStopSignals(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) Handle(signal, handler, SA_RESETHAND);
  // What the parent chose to ignore, as nohup does, stays ignored.
  struct sigaction hangup = {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) Handle(SIGHUP, handler, SA_RESETHAND);
}

void Ask(int signal) {
  (signal == SIGHUP ? reload_asked : stop_asked) = true;
  sem_post(&wake);
}

}  // namespace

// Unlike SIG_IGN, a handler does not outlive exec.
void SurviveBrokenPipes() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) Handle(signal, [](int) {}, 0);
}

OnStopSignal::OnStopSignal(std::function<void()> stop) {
  sem_init(&wake, 0, 0);
  HandleStopSignals([](int) { sem_post(&wake); });
  watcher_ = std::jthread([stop = std::move(stop)](const std::stop_token& leaving) {
    while (sem_wait(&wake) != 0) {
    }
    if (!leaving.stop_requested()) stop();
  });
}

OnStopSignal::~OnStopSignal() {
  HandleStopSignals(SIG_DFL);
  watcher_.request_stop();
  sem_post(&wake);
}

DaemonSignals::DaemonSignals() {
  sem_init(&wake, 0, 0);
  Handle(SIGHUP, Ask, 0);
}

void DaemonSignals::CatchStop() {
  for (const int signal : {SIGINT, SIGTERM}) Handle(signal, Ask, SA_RESETHAND);
}

DaemonSignals::Request DaemonSignals::Wait(std::optional<Duration> limit) {
  if (limit) {
    const Duration until = std::chrono::steady_clock::now().time_since_epoch() + *limit;
    const timespec time = absl::ToTimespec(absl::FromChrono(until));
    sem_clockwait(&wake, CLOCK_MONOTONIC, &time);
  } else {
    sem_wait(&wake);
  }
  if (stop_asked) return Request::kStop;
  return reload_asked.exchange(false) ? Request::kReload : Request::kNone;
}

}  // namespace tenon::cli
