#include "providers/http/fetch.h"

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "providers/io/loop.h"

namespace tenon::http {
namespace {

class Collector : public Operation, Listener {
 public:
  Collector(Loop& loop, Request request, FetchLimits limits,
            Callback<absl::StatusOr<Response>> done)
      : limits_(limits),
        done_(std::move(done)),
        exchange_(Send(loop, std::move(request), *this)),
        timer_(loop.After(limits.timeout, [this] {
          Finish(absl::DeadlineExceededError(
              absl::StrCat("no complete response within ", Describe(limits_.timeout))));
        })) {}

 private:
  void OnHeaders(int status, const Headers& headers) override {
    response_.status = status;
    response_.headers = headers;
  }

  bool OnBody(std::string_view bytes) override {
    if (response_.body.size() + bytes.size() > limits_.max_body_bytes) {
      Finish(absl::ResourceExhaustedError(absl::StrCat("the response is larger than the limit of ",
                                                       limits_.max_body_bytes, " bytes")));
    } else {
      response_.body.append(bytes);
    }
    return true;
  }

  void OnEnd(absl::Status status) override {
    if (status.ok()) {
      Finish(std::move(response_));
    } else {
      Finish(std::move(status));
    }
  }

  void Finish(absl::StatusOr<Response> result) {
    exchange_.reset();
    timer_.reset();
    std::exchange(done_, nullptr)(std::move(result));
  }

  FetchLimits limits_;
  Callback<absl::StatusOr<Response>> done_;
  Response response_;
  Pending exchange_;
  Pending timer_;
};

}  // namespace

Pending Fetch(Loop& loop, Request request, FetchLimits limits,
              Callback<absl::StatusOr<Response>> done) {
  return std::make_unique<Collector>(loop, std::move(request), limits, std::move(done));
}

}  // namespace tenon::http
