#include "daemon/server/front_desk.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "daemon/server/tokens.h"
#include "providers/io/loop.h"
#include "runtime/base/text.h"

namespace tenon {
namespace {

constexpr char kAuthorization[] = "authorization";

}  // namespace

void FrontDesk::Require(std::shared_ptr<const Tokens> tokens) {
  const std::lock_guard lock(mutex_);
  tokens_ = std::move(tokens);
}

std::shared_ptr<const Tokens> FrontDesk::tokens() const {
  const std::lock_guard lock(mutex_);
  return tokens_;
}

absl::StatusOr<Caller> FrontDesk::Identify(const Context& context) const {
  constexpr absl::string_view kScheme = "Bearer ";
  ++calls_;
  const std::shared_ptr<const Tokens> known = tokens();
  if (!known) return Caller();
  const auto [first, last] = context.client_metadata().equal_range(kAuthorization);
  const absl::string_view header =
      std::distance(first, last) == 1
          ? absl::string_view(first->second.data(), first->second.size())
          : "";
  if (!absl::StartsWithIgnoreCase(header, kScheme)) {
    return absl::UnauthenticatedError("the call needs one `authorization: Bearer TOKEN` header");
  }
  const Caller* caller =
      known->Find(Std(absl::StripAsciiWhitespace(header.substr(kScheme.size()))));
  if (caller == nullptr) return absl::UnauthenticatedError("the token is not valid");
  return *caller;
}

absl::StatusOr<RunOptions> FrontDesk::OptionsOf(const Context& context) const {
  absl::StatusOr<Caller> caller = Identify(context);
  if (!caller.ok()) return caller.status();
  RunOptions options{.caller = *std::move(caller)};
  if (const auto deadline = context.deadline(); deadline != decltype(deadline)::max()) {
    const auto left = std::min<Duration>(deadline - std::chrono::system_clock::now(),
                                         std::chrono::hours(24 * 365));
    // A little early, so that the typed error reaches the caller before its own timer fires.
    const auto margin = std::min<Duration>(left / 20, std::chrono::milliseconds(50));
    options.deadline = std::chrono::steady_clock::now() + left - margin;
  }
  for (const auto& [key, value] : context.client_metadata()) {
    if (key == "user-agent" || (key == kAuthorization && tokens())) continue;
    options.metadata.emplace(std::string(key.data(), key.size()),
                             std::string(value.data(), value.size()));
  }
  return options;
}

grpc::ServerUnaryReactor* FrontDesk::Compute(
    Context* context, absl::AnyInvocable<absl::Status(const Caller&)> handle) const {
  return Later(context, "", [handle = std::move(handle)](Errand errand) mutable {
    return errand.loop.Offload(
        [handle = std::move(handle), caller = errand.caller]() mutable { return handle(caller); },
        std::move(errand.finish));
  });
}

grpc::ServerUnaryReactor* FrontDesk::Later(Context* context, const std::string& named_tenant,
                                           absl::AnyInvocable<Pending(Errand)> start) const {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  Dispatch(*context, named_tenant, std::move(start),
           [reactor](const absl::Status& status) { reactor->Finish(ToGrpc(status)); });
  return reactor;
}

void FrontDesk::Dispatch(const Context& context, const std::string& named_tenant,
                         absl::AnyInvocable<Pending(Errand)> start,
                         Callback<absl::Status> finish) const {
  absl::StatusOr<Caller> caller = Identify(context);
  absl::StatusOr<std::string> tenant =
      caller.ok() ? caller->TenantFor(named_tenant) : caller.status();
  if (!tenant.ok()) return finish(tenant.status());
  engine_.Perform([start = std::move(start), finish = std::move(finish),
                   caller = *std::move(caller),
                   tenant = *std::move(tenant)](Loop& loop, Callback<> release) mutable {
    return start(
        {loop, std::move(caller), std::move(tenant),
         [finish = std::move(finish), release = std::move(release)](absl::Status status) mutable {
           finish(std::move(status));
           release();
         }});
  });
}

}  // namespace tenon
