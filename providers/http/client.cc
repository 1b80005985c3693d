#include "providers/http/client.h"

#include <memory>

#include "absl/strings/match.h"
#include "providers/http/pool.h"
#include "providers/io/loop.h"
#include "runtime/base/text.h"

namespace tenon::http {
namespace {

class Exchange : public Operation {
 public:
  explicit Exchange(std::shared_ptr<Transfer> transfer) : transfer_(std::move(transfer)) {}

  ~Exchange() override {
    transfer_->listener = nullptr;
    if (transfer_->pool != nullptr && !transfer_->in_on_body && !transfer_->drain_timer) {
      transfer_->pool->Remove(*transfer_);
    }
  }

 private:
  std::shared_ptr<Transfer> transfer_;
};

}  // namespace

std::string_view Find(const Headers& headers, std::string_view name) {
  for (const auto& [key, value] : headers) {
    if (absl::EqualsIgnoreCase(key, Absl(name))) return value;
  }
  return {};
}

Pending Send(Loop& loop, Request request, Listener& listener) {
  Pool& pool = loop.Local<Pool>();
  auto transfer = std::make_shared<Transfer>();
  transfer->listener = &listener;
  absl::Status status = transfer->easy.Prepare(std::move(request));
  if (status.ok()) status = pool.Add(transfer);
  if (!status.ok()) return loop.Soon([&listener, status] { listener.OnEnd(status); });
  return std::make_unique<Exchange>(std::move(transfer));
}

}  // namespace tenon::http
