#include "daemon/tools/catalog.h"

#include "daemon/tools/definition.h"
#include "runtime/base/status.h"

namespace tenon::tools {
namespace {

// What a server that is up may take to list its tools.
constexpr Duration kListingTime = std::chrono::seconds(10);

}  // namespace

Catalog::Catalog(const v1::ToolSource& config, Server& server)
    : name_(ServerName(config)),
      patience_(ConnectTimeout(config) + kListingTime),
      server_(server) {}

std::shared_ptr<const ToolList> Catalog::Known(uint64_t version) const {
  const std::lock_guard lock(mutex_);
  return listing_.version == version && Loop::Now() < listing_.expires ? tools_ : nullptr;
}

Pending Catalog::Discover(Loop& loop, Callback<Discovered> done) {
  auto [pending, deliver] = loop.Expect<Discovered>(std::move(done));
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(deliver));
  if (waiting_.size() == 1) home().Post([this] { LookUp(); });
  return std::move(pending);
}

Loop& Catalog::home() {
  std::call_once(started_, [this] { thread_ = std::thread([this] { home_.Run(); }); });
  return home_;
}

void Catalog::Stop() {
  if (!thread_.joinable()) return;
  // Behind the tasks that are queued already.
  home_.Post([this] { home_.Stop(); });
  thread_.join();
  lookup_.reset();
  timer_.reset();
}

void Catalog::LookUp() {
  timer_ = home_.After(patience_, [this] {
    Answer(absl::UnavailableError("it did not list its tools within " + Describe(patience_)));
  });
  lookup_ = server_.Fetch(home_, [this](absl::StatusOr<Listing> listing) {
    Answer(listing.ok() ? Adopt(*std::move(listing)) : listing.status());
  });
}

Discovered Catalog::Adopt(Listing listing) {
  std::shared_ptr<const ToolList> tools = tools_;
  if (tools == nullptr || listing.bytes != listing_.bytes) {
    TENON_ASSIGN_OR_RETURN(ToolList defined, server_.Define(listing.bytes));
    tools = std::make_shared<ToolList>(std::move(defined));
  }
  const std::lock_guard lock(mutex_);
  listing_ = std::move(listing);
  return tools_ = tools;
}

void Catalog::Answer(Discovered tools) {
  lookup_.reset();
  timer_.reset();
  if (!tools.ok()) {
    // Whatever else went wrong is the server's fault or the config's, and not the caller's.
    const bool down = absl::IsUnavailable(tools.status());
    tools = Within(absl::StrCat("tool server \"", name_, "\""),
                   down ? tools.status() : absl::FailedPreconditionError(tools.status().message()));
  }
  std::unique_lock lock(mutex_);
  auto waiting = std::exchange(waiting_, {});
  lock.unlock();
  for (Callback<Discovered>& deliver : waiting) deliver(tools);
}

}  // namespace tenon::tools
