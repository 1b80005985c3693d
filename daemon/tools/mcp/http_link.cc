#include "absl/strings/match.h"
#include "daemon/tools/mcp/link.h"
#include "providers/io/loop.h"
#include "providers/wire/sse.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon::mcp {
namespace {

class HttpLink : public Link {
 public:
  HttpLink(Loop& loop, Listener& listener, http::Request endpoint, size_t limit)
      : loop_(loop), listener_(listener), endpoint_(std::move(endpoint)), limit_(limit) {}

  bool is_http() const override { return true; }

  Pending Send(Outgoing message, Callback<absl::Status> over) override {
    message.headers.emplace_back("content-type", "application/json");
    return Start("POST", std::move(message), std::move(over));
  }

  Pending Listen(http::Headers headers, Callback<absl::Status> over) override {
    return Start("GET", {.headers = std::move(headers)}, std::move(over));
  }

  Pending Close(http::Headers headers, Callback<> done) override {
    if (session_.empty()) return loop_.Soon(std::move(done));
    return Start("DELETE", {.headers = std::move(headers)},
                 [done = std::move(done)](const absl::Status&) mutable { done(); });
  }

 private:
  class Exchange;

  Pending Start(const char* method, Outgoing message, Callback<absl::Status> over);

  Loop& loop_;
  Listener& listener_;
  const http::Request endpoint_;
  const size_t limit_;
  std::string session_;
};

// One HTTP request, whose answer is a message or a stream of them.
class HttpLink::Exchange : public Operation, http::Listener {
 public:
  Exchange(HttpLink& link, http::Request request, bool is_request, Callback<absl::Status> over)
      : link_(link),
        is_request_(is_request),
        posted_in_session_(!link.session_.empty() && request.method == "POST"),
        over_(std::move(over)),
        sending_(http::Send(link.loop_, std::move(request), *this)) {}

 private:
  void OnHeaders(int status, const http::Headers& headers) override {
    status_ = status;
    streaming_ =
        status == 200 &&
        absl::StartsWithIgnoreCase(Absl(http::Find(headers, "content-type")), "text/event-stream");
    if (link_.session_.empty() && status == 200) {
      link_.session_ = http::Find(headers, "mcp-session-id");
    }
  }

  bool OnBody(std::string_view bytes) override {
    if (streaming_) {
      while (const auto event = events_.Next(bytes)) {
        if (link_.listener_.OnMessage(event->data)) return false;
      }
    } else {
      body_.append(bytes);
    }
    if (!events_.overflowed() && body_.size() <= link_.limit_) return true;
    const size_t limit = streaming_ ? wire::SseParser::kMaxEventBytes : link_.limit_;
    Finish(absl::ResourceExhaustedError(
        absl::StrCat("it sent a message of more than ", limit, " bytes")));
    return false;
  }

  void OnEnd(absl::Status status) override {
    if (status_ == 0) link_.listener_.OnBroken(status);
    if (!status.ok()) return Finish(status);
    while (const auto event = events_.Flush()) {
      if (link_.listener_.OnMessage(event->data)) return;
    }
    const bool forgotten = posted_in_session_ && status_ == 404;
    if (!forgotten && !body_.empty() && link_.listener_.OnMessage(body_)) return;
    Finish(Outcome());
  }

  absl::Status Outcome() {
    if (streaming_ && is_request_) return absl::UnavailableError("its stream ended early");
    if (status_ / 100 == 2) return absl::OkStatus();
    const std::string text = absl::StrCat("HTTP ", status_, " ", ToUtf8(body_.substr(0, 300)));
    // The specification says 404. The reference server, and those copied from it, say 400.
    if (posted_in_session_ && (status_ == 404 || status_ == 400)) {
      link_.listener_.OnBroken(absl::NotFoundError(text));
      return absl::NotFoundError(text);
    }
    if (status_ >= 502 && status_ <= 504) return absl::UnavailableError(text);
    return absl::UnknownError(text);
  }

  void Finish(absl::Status status) { std::exchange(over_, nullptr)(std::move(status)); }

  HttpLink& link_;
  const bool is_request_;
  const bool posted_in_session_;
  Callback<absl::Status> over_;
  int status_ = 0;
  bool streaming_ = false;
  wire::SseParser events_;
  std::string body_;
  Pending sending_;
};

Pending HttpLink::Start(const char* method, Outgoing message, Callback<absl::Status> over) {
  http::Request request = endpoint_;
  request.method = method;
  request.body = std::move(message.text);
  request.headers.insert(request.headers.end(), message.headers.begin(), message.headers.end());
  request.headers.emplace_back("accept", "application/json, text/event-stream");
  if (!session_.empty()) request.headers.emplace_back("mcp-session-id", session_);
  return std::make_unique<Exchange>(*this, std::move(request), message.is_request, std::move(over));
}

}  // namespace

std::unique_ptr<Link> MakeHttpLink(Loop& loop, Link::Listener& listener,
                                   const http::Request& endpoint, size_t max_message_bytes) {
  return std::make_unique<HttpLink>(loop, listener, endpoint, max_message_bytes);
}

}  // namespace tenon::mcp
