#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

#include "absl/status/statusor.h"
#include "daemon/engine/engine.h"
#include "daemon/server/status.h"

namespace tenon {

class Tokens;

// A unary call that has reached a worker.
struct Errand {
  // The callback that ends the call: `fill` puts a result into the response and returns the status.
  template <typename T, typename Fill>
  Callback<absl::StatusOr<T>> Reply(Fill fill) {
    return [finish = std::move(finish), fill = std::move(fill)](absl::StatusOr<T> result) mutable {
      finish(result.ok() ? fill(*result) : result.status());
    };
  }

  Loop& loop;
  Caller caller;
  std::string tenant;
  Callback<absl::Status> finish;
};

// What every RPC handler goes through: it finds out who calls, and takes the call to the engine.
class FrontDesk {
 public:
  using Context = grpc::CallbackServerContext;

  explicit FrontDesk(Engine& engine) : engine_(engine) {}

  Engine& engine() const { return engine_; }

  // How many have arrived.
  uint64_t calls() const { return calls_; }

  // From now on, every call needs one of these.
  void Require(std::shared_ptr<const Tokens> tokens);

  // What the call's credentials allow; Unauthenticated if it lacks the ones needed.
  absl::StatusOr<Caller> Identify(const Context& context) const;

  // The caller, the deadline and the metadata, without a token of the daemon's.
  absl::StatusOr<RunOptions> OptionsOf(const Context& context) const;

  // A unary call whose `handle(caller)` returns its status at once.
  template <typename Handler>
  grpc::ServerUnaryReactor* Now(Context* context, Handler handle) const {
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    const absl::StatusOr<Caller> caller = Identify(*context);
    reactor->Finish(ToGrpc(caller.ok() ? handle(*caller) : caller.status()));
    return reactor;
  }

  // The same for a handler that may take long, which therefore runs on the shared pool.
  grpc::ServerUnaryReactor* Compute(Context* context,
                                    absl::AnyInvocable<absl::Status(const Caller&)> handle) const;

  // A unary call about one tenant's data. `start` runs on a worker.
  grpc::ServerUnaryReactor* Later(Context* context, const std::string& named_tenant,
                                  absl::AnyInvocable<Pending(Errand)> start) const;

  // The same for a call of any shape, which `finish` ends.
  void Dispatch(const Context& context, const std::string& named_tenant,
                absl::AnyInvocable<Pending(Errand)> start, Callback<absl::Status> finish) const;

 private:
  // Null if calls need none.
  std::shared_ptr<const Tokens> tokens() const;

  Engine& engine_;
  mutable std::atomic<uint64_t> calls_ = 0;
  mutable std::mutex mutex_;
  std::shared_ptr<const Tokens> tokens_;
};

}  // namespace tenon
