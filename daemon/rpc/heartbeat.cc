#include "daemon/rpc/heartbeat.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <future>
#include <mutex>
#include <thread>

#include "absl/synchronization/notification.h"

namespace tenon::rpc {
namespace {

// The thread that takes one beat is still awake for the next. All callback clients and servers of
// a process share those threads.
class Heartbeat {
 public:
  ~Heartbeat() {
    stop_.Notify();
    thread_.join();
  }

 private:
  void Run() {
    while (!stop_.WaitForNotificationWithTimeout(absl::Milliseconds(800))) {
      grpc::ClientContext context;
      grpc::Slice nothing;
      grpc::ByteBuffer request(&nothing, 1);
      grpc::ByteBuffer response;
      auto ended = std::make_shared<std::promise<void>>();
      const std::future<void> end = ended->get_future();
      stub_.UnaryCall(&context, "/", grpc::StubOptions(), &request, &response,
                      [ended](const grpc::Status&) { ended->set_value(); });
      end.wait();
    }
  }

  // Without credentials a channel dials nothing, and fails each call at once.
  grpc::GenericStub stub_{grpc::CreateChannel("", nullptr)};
  absl::Notification stop_;
  std::thread thread_{[this] { Run(); }};
};

}  // namespace

std::shared_ptr<void> KeepAwake() {
  static std::mutex mutex;
  static std::weak_ptr<void> running;
  const std::lock_guard lock(mutex);
  std::shared_ptr<void> heartbeat = running.lock();
  if (heartbeat == nullptr) running = heartbeat = std::make_shared<Heartbeat>();
  return heartbeat;
}

}  // namespace tenon::rpc
