#include "daemon/tools/mcp/client.h"

#include "providers/io/loop.h"

namespace tenon::mcp {

class Client::Attempts : public Operation {
 public:
  Attempts(Client& client, Loop& loop, Request request, bool repeatable, Callback<Reply> done)
      : client_(client),
        loop_(loop),
        request_(std::move(request)),
        repeatable_(repeatable),
        done_(std::move(done)),
        give_up_(Loop::Now() + client.patience_) {
    Connect();
  }

 private:
  static constexpr Duration kPause = std::chrono::milliseconds(100);

  void Connect() {
    step_.reset();
    std::shared_ptr<Session>& current = client_.session_;
    if (current == nullptr || current->broken()) {
      current =
          std::make_shared<Session>(loop_, client_.make_link_, client_.changes_, client_.watches_);
    }
    session_ = current;
    if (session_->is_open()) return Send();
    step_ = session_->WhenOpen([this](const absl::Status& status) {
      if (status.ok()) return Send();
      if (absl::IsUnavailable(status) && Loop::Now() + kPause < give_up_) return ConnectLater();
      Finish(status);
    });
  }

  void ConnectLater() {
    step_ = loop_.After(kPause, [this] { Connect(); });
  }

  void Send() {
    step_ = session_->Ask(request_, [this](Reply reply) {
      if (absl::IsNotFound(reply.status()) && !std::exchange(renewed_, true)) return Connect();
      if (absl::IsUnavailable(reply.status()) && repeatable_ && retries_left_-- > 0) {
        return ConnectLater();
      }
      Finish(std::move(reply));
    });
  }

  void Finish(Reply reply) { std::exchange(done_, nullptr)(std::move(reply)); }

  Client& client_;
  Loop& loop_;
  const Request request_;
  const bool repeatable_;
  Callback<Reply> done_;
  const Instant give_up_;
  bool renewed_ = false;
  int retries_left_ = 2;
  std::shared_ptr<Session> session_;
  Pending step_;
};

Pending Client::Ask(Loop& loop, Request request, bool repeatable, Callback<Reply> done) {
  return std::make_unique<Attempts>(*this, loop, std::move(request), repeatable, std::move(done));
}

Pending Client::Close(Callback<> done) {
  return session_ && session_->is_open() ? session_->Close(std::move(done)) : nullptr;
}

}  // namespace tenon::mcp
