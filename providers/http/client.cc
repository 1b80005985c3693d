#include "providers/http/client.h"

#include <memory>

#include "absl/strings/match.h"
#include "providers/http/pool.h"
#include "providers/io/loop.h"
#include "runtime/base/text.h"

namespace tenon::http {
namespace {

// Leaves time to notice the end of a reply within 10 ms.
constexpr Duration kHeldDelay = std::chrono::milliseconds(7);

// Apart, so that a live response never shares an HTTP/2 connection whose reads are put off.
struct Pools {
  explicit Pools(Loop& loop) : live(loop, Duration::zero()), held(loop, kHeldDelay) {}
  Pool live;
  Pool held;
};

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
  Pools& pools = loop.Local<Pools>();
  Pool& pool = request.live ? pools.live : pools.held;
  auto transfer = std::make_shared<Transfer>();
  transfer->listener = &listener;
  if (!request.live) transfer->closing_words = request.closing_words;
  absl::Status status = transfer->easy.Prepare(std::move(request));
  if (status.ok()) status = pool.Add(transfer);
  if (!status.ok()) return loop.Soon([&listener, status] { listener.OnEnd(status); });
  return std::make_unique<Exchange>(std::move(transfer));
}

}  // namespace tenon::http
