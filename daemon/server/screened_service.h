#pragma once

// Serves methods whose requests go through ParseRequest. gRPC's generated callback services parse
// whatever arrives, before any code of ours runs, and answer UNIMPLEMENTED if that fails.

#include <grpcpp/impl/codegen/server_callback_handlers.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/server_callback.h>

#include <atomic>
#include <list>
#include <string>

#include "daemon/server/parse_request.h"

namespace tenon {

// A request, or why it is refused.
template <typename Request>
struct Screened {
  Request request;
  grpc::Status status;
};

}  // namespace tenon

template <typename Request>
class grpc::SerializationTraits<tenon::Screened<Request>> {
 public:
  static Status Deserialize(ByteBuffer* bytes, tenon::Screened<Request>* screened) {
    screened->status = tenon::ParseRequest(*bytes, screened->request);
    return Status::OK;
  }
};

namespace tenon {

// Stands between gRPC and a stream's reactor. A message that is refused ends the stream as if the
// caller had left, but with the reason as its status. It frees itself.
template <typename Request, typename Response>
class ScreenedStream final : public grpc::ServerBidiReactor<Screened<Request>, Response> {
 public:
  explicit ScreenedStream(grpc::ServerBidiReactor<Request, Response>& inner) : inner_(inner) {
    port_.BindReactor(&inner);
  }

 private:
  // What the inner reactor takes for gRPC's stream.
  struct Port : grpc::ServerCallbackReaderWriter<Request, Response> {
    explicit Port(ScreenedStream& stream) : outer(stream) {}
    using grpc::ServerCallbackReaderWriter<Request, Response>::BindReactor;

    void Read(Request* request) override {
      outer.wanted_ = request;
      outer.StartRead(&outer.input_);
    }
    void SendInitialMetadata() override { outer.StartSendInitialMetadata(); }
    void Write(const Response* response, grpc::WriteOptions options) override {
      outer.StartWrite(response, options);
    }
    void WriteAndFinish(const Response* response, grpc::WriteOptions options,
                        grpc::Status status) override {
      outer.StartWriteAndFinish(response, options, std::move(status));
    }
    void Finish(grpc::Status status) override {
      outer.Finish(outer.refused_ ? outer.input_.status : std::move(status));
    }
    // Only gRPC's own streams use these two.
    grpc::internal::ServerReactor* reactor() override { return &outer.inner_; }
    void CallOnDone() override {}

    ScreenedStream& outer;
  };

  void OnReadDone(bool ok) override {
    if (ok && !input_.status.ok()) {
      refused_ = true;
      return OnCancel();
    }
    if (ok) *wanted_ = std::move(input_.request);
    inner_.OnReadDone(ok);
  }
  void OnSendInitialMetadataDone(bool ok) override { inner_.OnSendInitialMetadataDone(ok); }
  void OnWriteDone(bool ok) override { inner_.OnWriteDone(ok); }
  void OnCancel() override {
    if (!cancelled_.exchange(true)) inner_.OnCancel();
  }
  void OnDone() override {
    inner_.OnDone();
    delete this;
  }

  grpc::ServerBidiReactor<Request, Response>& inner_;
  Port port_{*this};
  Screened<Request> input_;
  Request* wanted_ = nullptr;
  std::atomic<bool> refused_ = false;
  std::atomic<bool> cancelled_ = false;
};

// The base of `Self`, which serves the methods of the generated class `Api`. A method that it does
// not Route is UNIMPLEMENTED.
template <typename Self, typename Api>
class ScreenedService : public grpc::Service {
 protected:
  using Context = grpc::CallbackServerContext;

  template <typename Request, typename Response>
  void Route(const char* name,
             grpc::ServerUnaryReactor* (Self::*method)(Context*, const Request*, Response*)) {
    Add<grpc::internal::CallbackUnaryHandler<Screened<Request>, Response>>(
        name, Method::NORMAL_RPC,
        [this, method](Context* context, const Screened<Request>* input, Response* response) {
          if (input->status.ok()) return (self().*method)(context, &input->request, response);
          grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
          reactor->Finish(input->status);
          return reactor;
        });
  }

  template <typename Request, typename Response>
  void Route(const char* name,
             grpc::ServerWriteReactor<Response>* (Self::*method)(Context*, const Request*)) {
    struct Refusal : grpc::ServerWriteReactor<Response> {
      explicit Refusal(const grpc::Status& status) { this->Finish(status); }
      void OnDone() override { delete this; }
    };
    Add<grpc::internal::CallbackServerStreamingHandler<Screened<Request>, Response>>(
        name, Method::SERVER_STREAMING,
        [this, method](Context* context, const Screened<Request>* input) {
          return input->status.ok() ? (self().*method)(context, &input->request)
                                    : new Refusal(input->status);
        });
  }

  template <typename Request, typename Response>
  void Route(const char* name,
             grpc::ServerBidiReactor<Request, Response>* (Self::*method)(Context*)) {
    Add<grpc::internal::CallbackBidiHandler<Screened<Request>, Response>>(
        name, Method::BIDI_STREAMING, [this, method](Context* context) {
          return new ScreenedStream<Request, Response>(*(self().*method)(context));
        });
  }

 private:
  using Method = grpc::internal::RpcServiceMethod;

  Self& self() { return static_cast<Self&>(*this); }

  template <typename Handler, typename Start>
  void Add(const char* name, Method::RpcType type, Start start) {
    paths_.push_back(std::string("/") + Api::service_full_name() + "/" + name);
    AddMethod(new Method(paths_.back().c_str(), type, nullptr));
    MarkMethodCallback(static_cast<int>(paths_.size()) - 1, new Handler(std::move(start)));
  }

  // gRPC borrows them.
  std::list<std::string> paths_;
};

}  // namespace tenon
