// The queue and threads behind gRPC's callback API, for every server and channel of the process.
// The linker puts these in place of gRPC 1.51's own (see CMakeLists.txt), which have two faults:
//  - A thread that had no event for a second sleeps for 100 ms, so a request to a quiet daemon, or
//    the answer of a slow tool, waits that long.
//  - There are at least two, and they pass the role of poller to each other on every event.

#include <grpc/grpc.h>
#include <grpcpp/completion_queue.h>
#include <pthread.h>

#include <thread>

#include "daemon/system/cpus.h"

namespace tenon::rpc {
namespace {

void Serve(grpc_completion_queue* queue) {
  pthread_setname_np(pthread_self(), "tenon-grpc");
  while (true) {
    const grpc_event event =
        grpc_completion_queue_next(queue, gpr_inf_future(GPR_CLOCK_MONOTONIC), nullptr);
    auto* callback = static_cast<grpc_completion_queue_functor*>(event.tag);
    callback->functor_run(callback, event.success);
  }
}

// Never stopped. gRPC is about a quarter of a run's work.
grpc::CompletionQueue* Start() {
  auto* queue = new grpc::CompletionQueue;
  const uint32_t cpus = UsableCpus();
  for (uint32_t cpu = 0; cpu < cpus; cpu += 4) std::thread(Serve, queue->cq()).detach();
  return queue;
}

}  // namespace

grpc::CompletionQueue* AcquireQueue() asm(
    "__wrap__ZN4grpc15CompletionQueue21CallbackAlternativeCQEv");
void ReleaseQueue(grpc::CompletionQueue*) asm(
    "__wrap__ZN4grpc15CompletionQueue28ReleaseCallbackAlternativeCQEPS0_");

grpc::CompletionQueue* AcquireQueue() {
  static grpc::CompletionQueue* const queue = Start();
  return queue;
}

void ReleaseQueue(grpc::CompletionQueue* /*queue*/) {}

}  // namespace tenon::rpc
