#include "daemon/server/run_calls.h"

#include <atomic>
#include <deque>
#include <mutex>

#include "daemon/engine/errors.h"

namespace tenon {
namespace {

// A call has two owners: gRPC, until OnDone, and the run, which holds it as its observer.
template <typename Reactor>
class RunCall : public Reactor, public RunObserver {
 public:
  void OnDone() override { self_.reset(); }
  // No reaction blocks, so gRPC need not wake another thread for OnDone.
  bool InternalInlineable() override { return true; }

  template <typename Call, typename... Arguments>
  static Call* Make(Arguments&&... arguments) {
    auto call = std::make_shared<Call>(std::forward<Arguments>(arguments)...);
    call->self_ = call;
    return call.get();
  }

 protected:
  std::shared_ptr<RunObserver> self_;
};

class UnaryCall : public RunCall<grpc::ServerUnaryReactor> {
 public:
  explicit UnaryCall(v1::RunResponse* response) : response_(response) {}

  void Begin(absl::StatusOr<RunOptions> options, Launch& launch) {
    if (!options.ok()) return Finish(ToGrpc(options.status()));
    options->stream = false;
    run_ = launch(*std::move(options), self_);
  }

  void OnEvents(std::vector<v1::RunEvent> events, bool) override {
    if (finished_.exchange(true)) return;
    v1::RunEvent& last = events.back();
    if (last.has_error()) return Finish(ToGrpc(last.error()));
    response_->set_run_id(last.run_id());
    if (last.has_response()) response_->set_allocated_response(last.release_response());
    if (last.has_interaction()) response_->set_allocated_interaction(last.release_interaction());
    if (last.has_blocked()) response_->set_allocated_blocked(last.release_blocked());
    Finish(grpc::Status::OK);
  }

  void OnCancel() override {
    if (run_ == nullptr || finished_.exchange(true)) return;
    run_->Leave();
    Finish(grpc::Status::CANCELLED);
  }

 private:
  v1::RunResponse* const response_;
  std::shared_ptr<RunHandle> run_;
  std::atomic<bool> finished_ = false;
};

// Writes a run's events one after another, from an outbox whose size holds the run back.
template <typename Reactor>
class EventStream : public RunCall<Reactor> {
 public:
  void OnEvents(std::vector<v1::RunEvent> events, bool last) override {
    std::unique_lock lock(mutex_);
    if (closed_) return;
    for (v1::RunEvent& event : events) {
      outbox_bytes_ += Weight(outbox_.emplace_back(std::move(event)));
    }
    complete_ = last;
    if (!std::exchange(writing_, true)) WriteNext(lock);
  }

  bool Congested() const override { return outbox_bytes_ > kOutboxBytes; }

  void OnWriteDone(bool ok) override {
    std::unique_lock lock(mutex_);
    outbox_bytes_ -= Weight(outbox_.front());
    outbox_.pop_front();
    if (!ok || closed_) return Abandon(lock, true);
    WriteNext(lock);
  }

  void OnCancel() override {
    std::unique_lock lock(mutex_);
    Abandon(lock, !writing_);
  }

 protected:
  void Begin(RunOptions options, Launch& launch) {
    std::shared_ptr<RunHandle> run = launch(std::move(options), this->self_);
    const std::lock_guard lock(mutex_);
    run_ = std::move(run);
    if (closed_) run_->Leave();
  }

  // Ends a call that has no run.
  void Refuse(const absl::Status& why) {
    if (!absl::IsUnauthenticated(why)) return OnEvents({ErrorEvent(why)}, true);
    std::unique_lock lock(mutex_);
    End(lock, ToGrpc(why));
  }

  // Null until Begin.
  std::shared_ptr<RunHandle> run_;
  std::mutex mutex_;
  bool finished_ = false;

 private:
  static constexpr size_t kOutboxBytes = 256 * 1024;

  static size_t Weight(const v1::RunEvent& event) { return sizeof event + event.ByteSizeLong(); }

  // gRPC may call a reaction from inside an operation, so operations start without the lock.
  void WriteNext(std::unique_lock<std::mutex>& lock) {
    writing_ = !outbox_.empty();
    if (!writing_) {
      if (complete_) End(lock, failure_);
      return;
    }
    const v1::RunEvent& event = outbox_.front();
    const bool more = outbox_.size() > 1;
    const bool finish = complete_ && !more && !event.has_error();
    if (event.has_error()) failure_ = ToGrpc(event.error());
    grpc::WriteOptions options;
    // A hint on a stream's first write hangs the stream.
    if (std::exchange(has_written_, true) && more) options.set_buffer_hint();
    finished_ = finish;
    lock.unlock();
    if (finish) return this->StartWriteAndFinish(&event, options, grpc::Status::OK);
    this->StartWrite(&event, options);
  }

  void Abandon(std::unique_lock<std::mutex>& lock, bool no_write_in_flight) {
    if (!std::exchange(closed_, true) && run_) run_->Leave();
    outbox_bytes_ = 0;
    if (!no_write_in_flight) return;
    writing_ = false;
    outbox_.clear();
    End(lock, grpc::Status::CANCELLED);
  }

  void End(std::unique_lock<std::mutex>& lock, grpc::Status status) {
    if (std::exchange(finished_, true)) return;
    lock.unlock();
    this->Finish(std::move(status));
  }

  std::deque<v1::RunEvent> outbox_;
  std::atomic<size_t> outbox_bytes_ = 0;
  bool writing_ = false;
  bool has_written_ = false;
  // Whether the run's last event is in the outbox, and whether the caller has gone.
  bool complete_ = false;
  bool closed_ = false;
  grpc::Status failure_;
};

class StreamCall : public EventStream<grpc::ServerWriteReactor<v1::RunEvent>> {
 public:
  void Start(absl::StatusOr<RunOptions> options, Launch& launch) {
    options.ok() ? Begin(*std::move(options), launch) : Refuse(options.status());
  }
};

class ConverseCall
    : public EventStream<grpc::ServerBidiReactor<v1::ConverseRequest, v1::RunEvent>> {
 public:
  explicit ConverseCall(Engine& engine) : engine_(engine) {}

  void Start(absl::StatusOr<RunOptions> options) {
    if (!options.ok()) return Refuse(options.status());
    options_ = *std::move(options);
    StartRead(&input_);
  }

  void OnReadDone(bool ok) override {
    if (run_ == nullptr) {
      if (!ok || !input_.has_start()) {
        return Refuse(absl::InvalidArgumentError("the first message must be `start`"));
      }
      Open(*input_.mutable_start());
    } else if (!ok) {
      return run_->CloseInput();
    } else {
      Pass();
    }
    // This reaction keeps the call alive, so a read that races with the end just fails.
    if (const std::lock_guard lock(mutex_); finished_) return;
    StartRead(&input_);
  }

 private:
  void Open(v1::ConverseStart& start) {
    for (v1::Tool& tool : *start.mutable_tools()) options_.caller_tools.push_back(std::move(tool));
    Launch launch = [&](RunOptions options, std::shared_ptr<RunObserver> observer) {
      return engine_.Start(std::move(*start.mutable_run()), std::move(options),
                           std::move(observer));
    };
    Begin(std::move(options_), launch);
  }

  void Pass() {
    if (input_.has_tool_result()) return run_->Answer(std::move(*input_.mutable_tool_result()));
    if (input_.has_steer()) return run_->Steer(std::move(*input_.mutable_steer()));
    if (input_.cancel()) return run_->Cancel();
    run_->Ignore(input_.has_start() ? "the run has started already" : "the message is empty");
  }

  Engine& engine_;
  RunOptions options_;
  v1::ConverseRequest input_;
};

}  // namespace

grpc::ServerUnaryReactor* UnaryRun(absl::StatusOr<RunOptions> options, Launch launch,
                                   v1::RunResponse* response) {
  auto* call = UnaryCall::Make<UnaryCall>(response);
  call->Begin(std::move(options), launch);
  return call;
}

grpc::ServerWriteReactor<v1::RunEvent>* StreamedRun(absl::StatusOr<RunOptions> options,
                                                    Launch launch) {
  auto* call = StreamCall::Make<StreamCall>();
  call->Start(std::move(options), launch);
  return call;
}

grpc::ServerBidiReactor<v1::ConverseRequest, v1::RunEvent>* ConversingRun(
    absl::StatusOr<RunOptions> options, Engine& engine) {
  auto* call = ConverseCall::Make<ConverseCall>(engine);
  call->Start(std::move(options));
  return call;
}

}  // namespace tenon
