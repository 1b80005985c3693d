#include "providers/registry/registry.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "providers/limiter/limiter.h"
#include "providers/registry/kinds.h"
#include "providers/registry/locate.h"
#include "providers/registry/model_table.h"
#include "providers/remote/exchange.h"
#include "providers/scripted/player.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/json/writer.h"

namespace tenon {
namespace {

constexpr uint32_t kDefaultMaxQueue = 1024;
// The longest ARN that Bedrock takes.
constexpr size_t kMaxModelNameBytes = 2048;

absl::StatusOr<const ProviderKind*> FindKind(std::string_view name) {
  const auto found = std::ranges::find(AllKinds(), name, &ProviderKind::name);
  if (found != AllKinds().end()) return &*found;
  return InvalidArgument("unknown provider kind ", json::Quote(ToUtf8(Head(name, 100))),
                         DidYouMean(name, ProviderKinds()), "; the kinds are ",
                         absl::StrJoin(ProviderKinds(), ", ", absl::StreamFormatter()));
}

// Has an endpoint or a script, by its kind.
class ConfiguredProvider : public Provider,
                           public std::enable_shared_from_this<ConfiguredProvider> {
 public:
  ConfiguredProvider(std::string name, const ProviderKind& kind, const v1::Provider& config,
                     Located located, scripted::Script script)
      : name_(std::move(name)),
        kind_(kind),
        table_(kind.name, located.at_own_host, config),
        endpoint_(std::move(located.endpoint)),
        script_(std::move(script)),
        limiter_(config.max_concurrency(),
                 config.has_max_queue() ? config.max_queue() : kDefaultMaxQueue) {}

  absl::StatusOr<std::shared_ptr<const Model>> GetModel(std::string_view name) const override;

  Pending Call(Loop& loop, const wire::Target& target, const ModelRequest& request,
               ModelListener& listener) const {
    if (kind_.protocol == nullptr) {
      return scripted::Play(loop, script_, request.sequence, limiter_, listener);
    }
    return remote::Call(loop, endpoint_, limiter_, target, request, listener);
  }

 private:
  const std::string name_;
  const ProviderKind& kind_;
  const ModelTable table_;
  const remote::Endpoint endpoint_;
  const scripted::Script script_;
  mutable Limiter limiter_;
};

class ConfiguredModel : public Model {
 public:
  ConfiguredModel(std::shared_ptr<const ConfiguredProvider> provider, Dialect dialect,
                  wire::Target target)
      : provider_(std::move(provider)), target_(std::move(target)) {
    const bool native = target_.has(wire::kNativeOutput);
    const bool tools = target_.has(wire::kTools);
    abilities_ = {
        .dialect = dialect,
        .native_output = native,
        .native_output_with_tools = native && tools && target_.has(wire::kNativeOutputWithTools),
        .tools = tools,
        .forced_tool = tools && target_.has(wire::kForcedTool),
        .strict_tools = tools && target_.has(wire::kStrictTools),
        .schema_stops_tools = target_.has(wire::kSchemaStopsTools)};
  }

  const std::string& provider() const override { return target_.provider; }
  const std::string& name() const override { return target_.model; }
  const Abilities& abilities() const override { return abilities_; }

  Pending Call(Loop& loop, const ModelRequest& request, ModelListener& listener) const override {
    return provider_->Call(loop, target_, request, listener);
  }

 private:
  const std::shared_ptr<const ConfiguredProvider> provider_;
  const wire::Target target_;
  Abilities abilities_;
};

absl::StatusOr<std::shared_ptr<const Model>> ConfiguredProvider::GetModel(
    std::string_view name) const {
  const wire::Protocol* protocol = kind_.protocol;
  if (name.empty() && protocol != nullptr) {
    return InvalidArgument("provider ", name_, " needs a model name");
  }
  if (name.size() > kMaxModelNameBytes) {
    return InvalidArgument("the model name is over the limit of ", kMaxModelNameBytes, " bytes");
  }
  const bool fits_url =
      protocol == nullptr || protocol->accepts_model == nullptr || protocol->accepts_model(name);
  if (!IsUtf8(name) || std::ranges::any_of(name, absl::ascii_iscntrl) || !fits_url) {
    return InvalidArgument(json::Quote(ToUtf8(name)), " cannot be a model of provider ", name_);
  }
  wire::Target target{.provider = name_, .model = std::string(name)};
  table_.Describe(target);
  return std::make_shared<ConfiguredModel>(shared_from_this(), kind_.dialect, std::move(target));
}

}  // namespace

std::span<const std::string_view> ProviderKinds() {
  static const auto* const kNames = [] {
    auto* names = new std::vector<std::string_view>;
    for (const ProviderKind& kind : AllKinds()) names->push_back(kind.name);
    return names;
  }();
  return *kNames;
}

absl::StatusOr<Dialect> DialectOf(std::string_view kind) {
  TENON_ASSIGN_OR_RETURN(const ProviderKind* found, FindKind(kind));
  return found->dialect;
}

absl::StatusOr<std::shared_ptr<Provider>> MakeProvider(const std::string& name,
                                                       const v1::Provider& config,
                                                       const std::filesystem::path& base) {
  TENON_ASSIGN_OR_RETURN(const ProviderKind* kind,
                         FindKind(config.kind().empty() ? name : config.kind()));
  if (!config.region().empty() && !kind->aws) {
    return InvalidArgument("`region` is only for kind anthropic/bedrock");
  }
  Located located;
  scripted::Script script;
  if (kind->protocol != nullptr) {
    if (!config.script().empty()) return InvalidArgument("`script` is only for kind scripted");
    TENON_ASSIGN_OR_RETURN(located, Locate(*kind, config, base));
  } else if (config.script().empty()) {
    return InvalidArgument("a scripted provider needs its file of replies: declare it as ",
                           "`providers: {", name, ": {kind: scripted, script: replies.yaml}}`");
  } else {
    TENON_ASSIGN_OR_RETURN(script, scripted::LoadScript(base / config.script()));
  }
  return std::make_shared<ConfiguredProvider>(name, *kind, config, std::move(located),
                                              std::move(script));
}

}  // namespace tenon
