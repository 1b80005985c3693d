#include "providers/remote/exchange.h"

#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "providers/aws/sigv4.h"
#include "providers/io/loop.h"
#include "providers/wire/failure.h"

namespace tenon::remote {
namespace {

using Kind = ModelFailure::Kind;

// The listener may destroy the exchange in any call, so a call to it comes last or is checked.
class Exchange : public Operation, http::Listener {
 public:
  Exchange(Loop& loop, const Endpoint& endpoint, ModelListener& listener)
      : loop_(loop), endpoint_(endpoint), listener_(listener) {}

  ~Exchange() override {
    if (destroyed_ != nullptr) *destroyed_ = true;
  }

  void Start(Limiter& limiter, const wire::Target& target, const ModelRequest& request) {
    absl::StatusOr<http::Request> made = MakeRequest(endpoint_, target, request);
    if (!made.ok()) {
      step_ = loop_.Soon([this, status = made.status()] { Fail(status, "configuration"); });
      return;
    }
    request_ = *std::move(made);
    decoder_ = endpoint_.protocol->make_decoder(target.provider);
    has_mode_ = !request.tools.empty() || !request.output_schema_json.empty();
    for (const auto& [name, value] : request.settings->headers()) NoteSecret(name, value, secrets_);
    place_ = limiter.Enter(loop_, [this](std::optional<ModelFailure> refusal) {
      if (refusal) return Finish(*std::move(refusal));
      Authorize();
      listener_.OnSent();
    });
  }

 private:
  void Authorize() {
    if (!endpoint_.signing) return Send();
    step_ = endpoint_.signing->credentials.Get(
        loop_, [this](const absl::StatusOr<aws::Credentials>& credentials) {
          if (const absl::Status status = Sign(credentials); !status.ok()) {
            return Fail(status, "credentials");
          }
          Send();
        });
  }

  absl::Status Sign(const absl::StatusOr<aws::Credentials>& credentials) {
    const Endpoint::Signing& signing = *endpoint_.signing;
    if (signing.optional && absl::IsUnauthenticated(credentials.status())) return absl::OkStatus();
    if (!credentials.ok()) return credentials.status();
    // AWS quotes the signed headers when it disputes a signature.
    secrets_.push_back(credentials->session_token);
    secrets_.push_back(credentials->secret_access_key);
    return aws::Sign(request_, *credentials, {signing.region, "bedrock"}, absl::Now());
  }

  void Send() {
    if (endpoint_.log_requests) {
      const std::string text = DescribeRequest(request_, Secrets());
      std::fwrite(text.data(), 1, text.size(), stderr);
    }
    transfer_ = http::Send(loop_, std::move(request_), *this);
  }

  void OnHeaders(int status, const http::Headers& headers) override {
    decoder_->Begin(status, headers);
  }

  bool OnBody(std::string_view bytes) override {
    decoder_->Feed(bytes);
    const bool wants_more = !decoder_->done();
    Deliver();
    return wants_more;
  }

  void OnEnd(absl::Status status) override {
    decoder_->Close(status);
    Deliver();
  }

  void Deliver() {
    if (const ModelDelta* delta = decoder_->delta()) {
      bool destroyed = false;
      destroyed_ = &destroyed;
      // The delta must outlive the exchange, should the listener end it and read on.
      const std::shared_ptr<wire::Decoder> keep = decoder_;
      listener_.OnDelta(*delta);
      if (destroyed) return;
      destroyed_ = nullptr;
    }
    if (!decoder_->done()) return;
    wire::Outcome outcome = decoder_->Take();
    if (auto* failure = std::get_if<ModelFailure>(&outcome)) return Finish(std::move(*failure));
    auto& reply = std::get<ModelReply>(outcome);
    if (reply.stop != StopReason::kEnd) {
      wire::Scrub(Secrets(), reply.explanation);
      wire::Scrub(Secrets(), reply.raw_stop);
    }
    place_.reset();
    listener_.OnReply(std::move(reply));
  }

  void Fail(const absl::Status& status, std::string code) {
    Finish({.kind = absl::IsUnavailable(status) ? Kind::kTransient : Kind::kPermanent,
            .message = std::string(status.message()),
            .code = std::move(code)});
  }

  void Finish(ModelFailure failure) {
    if (failure.kind == Kind::kModeRejected && !has_mode_) failure.kind = Kind::kPermanent;
    const std::vector<std::string> secrets = Secrets();
    wire::Scrub(secrets, failure.message);
    wire::Scrub(secrets, failure.code);
    place_.reset();
    listener_.OnFailure(std::move(failure));
  }

  std::vector<std::string> Secrets() const {
    std::vector<std::string> all = endpoint_.secrets;
    all.insert(all.end(), secrets_.begin(), secrets_.end());
    return all;
  }

  Loop& loop_;
  const Endpoint& endpoint_;
  ModelListener& listener_;
  http::Request request_;
  std::shared_ptr<wire::Decoder> decoder_;
  // Those of this request alone.
  std::vector<std::string> secrets_;
  // Whether the request has anything that another output mode would change.
  bool has_mode_ = false;
  bool* destroyed_ = nullptr;
  Pending place_;
  Pending step_;
  Pending transfer_;
};

}  // namespace

Pending Call(Loop& loop, const Endpoint& endpoint, Limiter& limiter, const wire::Target& target,
             const ModelRequest& request, ModelListener& listener) {
  auto exchange = std::make_unique<Exchange>(loop, endpoint, listener);
  exchange->Start(limiter, target, request);
  return exchange;
}

}  // namespace tenon::remote
