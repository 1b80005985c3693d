#include "daemon/tools/mcp/tenants.h"

#include "absl/strings/str_cat.h"
#include "providers/io/loop.h"

namespace tenon::mcp {
namespace {

size_t MaxSessions(const v1::McpServer& config) {
  if (config.max_sessions() != 0) return config.max_sessions();
  return config.has_command() ? 64 : 10'000;
}

}  // namespace

// One tenant's place.
struct TenantClients::Seat {
  Seat(const LinkMaker& make_link, Duration patience)
      : client(make_link, patience, /*watches=*/false) {}

  Client client;
  size_t visits = 0;
  Pending timer;
  Pending closing;
};

// A request, which keeps its tenant's session from being idle.
class TenantClients::Visit : public Operation {
 public:
  Visit(TenantClients& clients, Loop& loop, std::string tenant, Seat& seat, Pending request)
      : clients_(clients),
        loop_(loop),
        tenant_(std::move(tenant)),
        seat_(seat),
        request_(std::move(request)) {
    ++seat_.visits;
    seat_.timer.reset();
  }

  ~Visit() override {
    if (--seat_.visits > 0) return;
    seat_.timer = loop_.After(
        clients_.idle_timeout_,
        [&clients = clients_, &loop = loop_, tenant = tenant_] { clients.Vacate(loop, tenant); });
  }

 private:
  TenantClients& clients_;
  Loop& loop_;
  const std::string tenant_;
  Seat& seat_;
  Pending request_;
};

TenantClients::TenantClients(const v1::McpServer& config, LinkMaker make_link, Duration patience)
    : shared_(config.shared()),
      max_sessions_(MaxSessions(config)),
      idle_timeout_(FromProto(config.idle_timeout(), std::chrono::minutes(15))),
      make_link_(std::move(make_link)),
      patience_(patience),
      common_(make_link_, patience, /*watches=*/true) {}

TenantClients::~TenantClients() = default;

Pending TenantClients::Ask(Loop& loop, const std::string& tenant, Request request, bool repeatable,
                           Callback<Reply> done) {
  if (shared_ || tenant.empty()) {
    return common_.Ask(loop, std::move(request), repeatable, std::move(done));
  }
  if (seats_.size() == max_sessions_ && !seats_.contains(tenant)) {
    return loop.Soon([this, done = std::move(done)]() mutable {
      done(absl::ResourceExhaustedError(absl::StrCat(
          "it was not called: other tenants hold all of its max_sessions (", max_sessions_, ")")));
    });
  }
  std::unique_ptr<Seat>& seat = seats_[tenant];
  if (seat == nullptr) seat = std::make_unique<Seat>(make_link_, patience_);
  return std::make_unique<Visit>(
      *this, loop, tenant, *seat,
      seat->client.Ask(loop, std::move(request), repeatable, std::move(done)));
}

void TenantClients::Vacate(Loop& loop, const std::string& tenant) {
  const auto place = leaving_.insert(leaving_.end(), std::move(seats_.extract(tenant).mapped()));
  Seat& seat = **place;
  seat.closing = seat.client.Close([] {});
  seat.timer = loop.After(kGrace, [this, place] { leaving_.erase(place); });
}

void TenantClients::Close(std::function<void()> done) {
  const auto open = std::make_shared<size_t>(1);
  const auto closed = [open, done = std::move(done)] {
    if (--*open == 0) done();
  };
  const auto close = [&](Client& client) {
    if (closing_.emplace_back(client.Close(closed)) != nullptr) ++*open;
  };
  close(common_);
  for (const auto& [tenant, seat] : seats_) {
    seat->timer.reset();
    close(seat->client);
  }
  closed();
}

}  // namespace tenon::mcp
