#include "absl/container/flat_hash_set.h"
#include "daemon/tools/mcp/link.h"
#include "daemon/tools/process.h"
#include "providers/io/loop.h"
#include "runtime/base/status.h"

namespace tenon::mcp {
namespace {

class StdioLink : public Link, tools::Process::Listener {
 public:
  StdioLink(Loop& loop, Link::Listener& listener, const tools::Program& program, size_t limit)
      : loop_(loop),
        listener_(listener),
        limit_(limit),
        process_(new tools::Process(loop, program, *this)) {}

  bool is_http() const override { return false; }

  Pending Send(Outgoing message, Callback<absl::Status> over) override {
    if (process_) process_->Write(message.text += '\n');
    if (!message.is_request) {
      return loop_.Soon([over = std::move(over)]() mutable { over(absl::OkStatus()); });
    }
    return Await(std::move(over));
  }

  Pending Listen(http::Headers, Callback<absl::Status>) override { return nullptr; }

  Pending Close(http::Headers, Callback<> done) override {
    if (process_) process_->CloseInput();
    return Await([done = std::move(done)](const absl::Status&) mutable { done(); });
  }

 private:
  // Something that waits for the program to end.
  struct Waiter : Operation {
    Waiter(StdioLink& link, Callback<absl::Status> over) : link(link), over(std::move(over)) {
      link.waiters_.insert(this);
    }
    ~Waiter() override { link.waiters_.erase(this); }
    void Wake() {
      waking = link.loop_.Soon([over = std::move(over), why = link.end_]() mutable { over(why); });
    }

    StdioLink& link;
    Callback<absl::Status> over;
    Pending waking;
  };

  Pending Await(Callback<absl::Status> over) {
    auto waiter = std::make_unique<Waiter>(*this, std::move(over));
    if (!process_) waiter->Wake();
    return waiter;
  }

  void OnOutput(std::string_view bytes) override {
    for (size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
      line_.append(bytes.substr(0, end));
      bytes.remove_prefix(end + 1);
      listener_.OnMessage(std::exchange(line_, {}));
    }
    line_.append(bytes);
    if (line_.size() > limit_) {
      End(absl::ResourceExhaustedError(
          absl::StrCat("it was stopped for a message of more than ", limit_, " bytes")));
    }
  }

  void OnExit(absl::Status status) override {
    if (status.ok()) return End(absl::UnavailableError("it exited"));
    const char* subject = absl::IsAborted(status) ? "it " : "";
    End(absl::UnavailableError(absl::StrCat(subject, status.message())));
  }

  void End(absl::Status why) {
    process_.reset();
    end_ = std::move(why);
    listener_.OnBroken(end_);
    for (Waiter* waiter : waiters_) waiter->Wake();
  }

  Loop& loop_;
  Link::Listener& listener_;
  const size_t limit_;
  std::string line_;
  absl::flat_hash_set<Waiter*> waiters_;
  absl::Status end_;
  // Null once it has ended.
  std::unique_ptr<tools::Process> process_;
};

}  // namespace

std::unique_ptr<Link> MakeStdioLink(Loop& loop, Link::Listener& listener,
                                    const tools::Program& program, size_t max_message_bytes) {
  return std::make_unique<StdioLink>(loop, listener, program, max_message_bytes);
}

}  // namespace tenon::mcp
