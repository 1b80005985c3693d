#include "daemon/cli/signals.h"

#include <semaphore.h>

#include <csignal>

namespace tenon::cli {
namespace {

// Posting to a semaphore is among the few things that a signal handler may do.
sem_t wake;

void Handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action = {};
  // What the parent chose to ignore, as nohup does, stays ignored.
  if (signal == SIGHUP && sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
    return;
  action.sa_handler = handler;
  action.sa_flags = flags | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

void HandleStopSignals(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) Handle(signal, handler, SA_RESETHAND);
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

}  // namespace tenon::cli
