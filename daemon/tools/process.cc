#include "daemon/tools/process.h"

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/write.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "providers/io/loop.h"
#include "runtime/base/text.h"

namespace tenon::tools {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Descriptor = asio::posix::stream_descriptor;

constexpr size_t kErrorTailBytes = 2048;

}  // namespace

// Each Asio handler owns the State, and does nothing once `listener_` is null.
class Process::State : public std::enable_shared_from_this<State> {
 public:
  State(Loop& loop, Listener& listener)
      : listener_(&listener),
        input_(loop.io()),
        output_(loop.io()),
        errors_(loop.io()),
        exited_(loop.io()) {}

  void Start(absl::StatusOr<std::unique_ptr<Child>> child) {
    if (!child.ok()) return Finish(child.status());
    child_ = *std::move(child);
    error_code error;
    for (auto [descriptor, number] :
         {std::pair{&input_, &child_->input}, std::pair{&output_, &child_->output},
          std::pair{&errors_, &child_->errors}, std::pair{&exited_, &child_->exited}}) {
      if (descriptor->assign(*number, error)) return Finish(absl::InternalError(error.message()));
      *number = -1;
    }
    errors_.non_blocking(true, error);
    output_.non_blocking(true, error);
    Flush();
    WatchOutput();
    WatchErrors();
    if (listener_ != nullptr) When(exited_, &State::OnExited);
  }

  void Write(std::string_view bytes) {
    queued_.append(bytes);
    Flush();
  }

  void CloseInput() {
    input_ended_ = true;
    Flush();
  }

  void Abandon() {
    listener_ = nullptr;
    error_code ignored;
    for (Descriptor* descriptor : {&input_, &output_, &errors_, &exited_}) {
      descriptor->close(ignored);
    }
    child_.reset();
  }

 private:
  void When(Descriptor& readable, void (State::*step)()) {
    readable.async_wait(Descriptor::wait_read, [self = shared_from_this(), step](error_code) {
      if (self->listener_ != nullptr) ((*self).*step)();
    });
  }

  void Flush() {
    if (!input_.is_open() || !writing_.empty()) return;
    if (queued_.empty()) {
      error_code ignored;
      if (input_ended_) input_.close(ignored);
      return;
    }
    writing_.swap(queued_);
    asio::async_write(input_, asio::buffer(writing_),
                      [self = shared_from_this()](error_code, size_t) {
                        self->writing_.clear();
                        self->Flush();
                      });
  }

  // One read, of up to all that a pipe holds. Closes the pipe at its end.
  std::string_view Read(Descriptor& pipe) {
    error_code error;
    const size_t size = pipe.read_some(asio::buffer(buffer_), error);
    if (error && error != asio::error::would_block) pipe.close(error);
    return {buffer_.data(), size};
  }

  void ReadOutput() {
    const std::string_view bytes = Read(output_);
    if (!bytes.empty()) listener_->OnOutput(bytes);
  }

  void ReadErrors() {
    error_tail_.append(Read(errors_));
    if (error_tail_.size() > kErrorTailBytes) {
      error_tail_.erase(0, error_tail_.size() - kErrorTailBytes);
    }
  }

  void WatchOutput() {
    ReadOutput();
    if (listener_ == nullptr) return;
    if (output_.is_open()) return When(output_, &State::WatchOutput);
    if (succeeded_) Succeed();
  }

  void WatchErrors() {
    if (listener_ == nullptr) return;
    ReadErrors();
    if (errors_.is_open()) When(errors_, &State::WatchErrors);
  }

  void OnExited() {
    const absl::Status outcome = child_->Outcome();
    if (outcome.ok()) {
      // Its own children may still be writing the result.
      succeeded_ = true;
      if (!output_.is_open()) Succeed();
      return;
    }
    ReadErrors();
    ReadOutput();
    if (listener_ == nullptr) return;
    const std::string said = ToUtf8(Std(absl::StripAsciiWhitespace(error_tail_)));
    Finish({outcome.code(), absl::StrCat(outcome.message(), said.empty() ? "" : ": ", said)});
  }

  void Succeed() {
    child_->Reap();
    Finish(absl::OkStatus());
  }

  void Finish(absl::Status status) {
    Listener& listener = *listener_;
    Abandon();
    listener.OnExit(std::move(status));
  }

  Listener* listener_;
  std::unique_ptr<Child> child_;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  Descriptor exited_;
  std::string queued_;
  std::string writing_;
  std::string error_tail_;
  bool input_ended_ = false;
  bool succeeded_ = false;
  std::array<char, 65536> buffer_;
};

Process::Process(Loop& loop, Program program, Listener& listener)
    : state_(std::make_shared<State>(loop, listener)) {
  using Spawned = absl::StatusOr<std::unique_ptr<Child>>;
  // A call that is cancelled while it waits for a thread must not start its program.
  starting_ = loop.Offload(
      [program = std::move(program), wanted = std::weak_ptr(state_)]() -> Spawned {
        if (wanted.expired()) return absl::CancelledError();
        return Child::Spawn(program);
      },
      [state = std::weak_ptr(state_)](Spawned child) { state.lock()->Start(std::move(child)); });
}

Process::~Process() { state_->Abandon(); }

void Process::Write(std::string_view bytes) { state_->Write(bytes); }

void Process::CloseInput() { state_->CloseInput(); }

}  // namespace tenon::tools
