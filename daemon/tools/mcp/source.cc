#include <future>

#include "absl/container/flat_hash_map.h"
#include "daemon/tools/catalog.h"
#include "daemon/tools/definition.h"
#include "daemon/tools/headers.h"
#include "daemon/tools/mcp/messages.h"
#include "daemon/tools/mcp/tenants.h"
#include "daemon/tools/transports.h"
#include "providers/http/url.h"
#include "providers/yaml/file.h"
#include "runtime/base/status.h"
#include "runtime/json/writer.h"

namespace tenon::tools {
namespace {

using std::chrono::milliseconds;

// Reads every page of `tools/list` into one JSON array.
class Pager : public Operation {
 public:
  Pager(Loop& loop, mcp::Client& client, Callback<absl::StatusOr<Listing>> done)
      : loop_(loop), client_(client), done_(std::move(done)) {
    listing_.version = client.changes();
    writer_.BeginArray();
    Ask({.method = "tools/list"});
  }

 private:
  static constexpr int kMaxPages = 1000;
  static constexpr size_t kMaxBytes = size_t{64} << 20;

  void Ask(mcp::Request request) {
    step_ = client_.Ask(loop_, std::move(request), /*repeatable=*/true,
                        [this](const mcp::Reply& reply) {
                          reply.ok() ? OnPage(reply->root()["result"]) : Finish(reply.status());
                        });
  }

  void OnPage(json::Value page) {
    if (!page["tools"].is_array()) return Finish(InvalidArgument("its list of tools is malformed"));
    for (const json::Value tool : page["tools"].items()) writer_.Write(tool);
    // Not every server can announce a change, so no list is kept for ever.
    const int64_t fresh = std::clamp<int64_t>(page["ttlMs"].integer(60'000), 1000, 3'600'000);
    listing_.expires = std::min(listing_.expires, Loop::Now() + milliseconds(fresh));

    const json::Value cursor = page["nextCursor"];
    if (cursor.string().empty()) {
      writer_.EndArray();
      return Finish(std::move(listing_));
    }
    if (++pages_ == kMaxPages || listing_.bytes.size() > kMaxBytes) {
      return Finish(InvalidArgument("its list of tools goes past ", kMaxPages, " pages or ",
                                    kMaxBytes, " bytes"));
    }
    Ask({.method = "tools/list", .params = {{"cursor", json::ToText(cursor)}}});
  }

  void Finish(absl::StatusOr<Listing> listing) {
    std::exchange(done_, nullptr)(std::move(listing));
  }

  Loop& loop_;
  mcp::Client& client_;
  Callback<absl::StatusOr<Listing>> done_;
  Listing listing_;
  json::Writer writer_{listing_.bytes};
  int pages_ = 0;
  Pending step_;
};

using Connect = std::function<std::unique_ptr<mcp::Link>(Loop&, mcp::Link::Listener&)>;

// The sessions serve every worker: they live on the catalog's loop, and calls are handed over.
class McpSource : public ToolSource, Catalog::Server {
 public:
  McpSource(const v1::ToolSource& config, HeaderPolicy headers, Connect connect)
      : config_(config),
        headers_(std::move(headers)),
        catalog_(config, *this),
        // A program that fails to start will not do better in a moment.
        clients_(
            config.mcp(),
            [this, connect = std::move(connect)](mcp::Link::Listener& listener) {
              return connect(catalog_.home(), listener);
            },
            config.mcp().has_url() ? ConnectTimeout(config) : Duration::zero()) {}

  ~McpSource() override {
    std::promise<void> closed;
    const std::future<void> finished = closed.get_future();
    catalog_.home().Post([&] {
      calls_.clear();
      clients_.Close([&] { closed.set_value(); });
    });
    finished.wait_for(mcp::TenantClients::kGrace);
    catalog_.Stop();
  }

  std::shared_ptr<const ToolList> Known() const override {
    return catalog_.Known(clients_.common().changes());
  }

  Pending Discover(Loop& loop, Callback<Discovered> done) override {
    return catalog_.Discover(loop, std::move(done));
  }

  Pending Call(Loop& loop, const ToolInvocation& call, Callback<v1::ToolResult> done) override {
    const bool remote = config_.mcp().has_url();
    // A server elsewhere may be anybody's, and the context may hold secrets.
    Job job{std::string(call.tenant), mcp::CallRequest(call, /*with_context=*/!remote),
            call.tool.idempotent, call.tool.result != nullptr};
    if (remote) job.request.headers = headers_.For(call);
    const uint64_t id = ++last_call_;
    auto [pending, deliver] = loop.Expect<v1::ToolResult>(
        std::move(done), [this, id] { catalog_.home().Post([this, id] { calls_.erase(id); }); });
    job.deliver = std::move(deliver);
    catalog_.home().Post([this, id, job = std::move(job)]() mutable { Start(id, std::move(job)); });
    return std::move(pending);
  }

 private:
  struct Job {
    std::string tenant;
    mcp::Request request;
    bool idempotent;
    bool json_is_expected;
    Callback<v1::ToolResult> deliver;
  };

  void Start(uint64_t id, Job job) {
    auto done = [this, id, json = job.json_is_expected,
                 deliver = std::move(job.deliver)](const mcp::Reply& reply) mutable {
      deliver(reply.ok() ? mcp::ReadResult(reply->root()["result"], json)
                         : ErrorResult(absl::StrCat("tool server \"", ServerName(config_),
                                                    "\": ", reply.status().message())));
      calls_.erase(id);
    };
    calls_[id] = clients_.Ask(catalog_.home(), job.tenant, std::move(job.request), job.idempotent,
                              std::move(done));
  }

  Pending Fetch(Loop& home, Callback<absl::StatusOr<Listing>> done) override {
    return std::make_unique<Pager>(home, clients_.common(), std::move(done));
  }

  absl::StatusOr<ToolList> Define(const std::string& bytes) override {
    json::Document tools;
    TENON_RETURN_IF_ERROR(tools.Parse(bytes, json::Syntax::kEnvelope));
    return DefineTools(config_, mcp::ReadTools(tools.root()));
  }

  const v1::ToolSource config_;
  const HeaderPolicy headers_;
  std::atomic<uint64_t> last_call_ = 0;
  Catalog catalog_;
  // These two belong to the catalog's loop.
  mcp::TenantClients clients_;
  absl::flat_hash_map<uint64_t, Pending> calls_;
};

absl::StatusOr<http::Request> Endpoint(const v1::ToolSource& config,
                                       const std::filesystem::path& base) {
  http::Request endpoint{.url = config.mcp().url()};
  TENON_ASSIGN_OR_RETURN(const http::Url url, http::ParseUrl(endpoint.url, "an MCP `url`"));
  if (url.may_hold_secret() || !config.token_env().empty() || !config.headers().empty() ||
      !config.forward_metadata().empty()) {
    TENON_RETURN_IF_ERROR(http::CheckFitForSecrets(url));
  }
  const v1::ClientTls& tls = config.tls();
  if (config.has_tls() && url.scheme != "https") {
    return InvalidArgument("`tls` needs an https:// `url`");
  }
  if (!(tls.cert_file().empty() && tls.key_file().empty() && tls.server_name().empty())) {
    return InvalidArgument("of `tls`, only `ca_file` applies to an MCP server");
  }
  if (!tls.ca_file().empty()) {
    endpoint.ca_file = std::filesystem::absolute(base / tls.ca_file());
    TENON_RETURN_IF_ERROR(ReadFile(endpoint.ca_file).status());
  }
  return endpoint;
}

}  // namespace

MadeSource MakeMcpSource(const v1::ToolSource& config, const std::filesystem::path& base) {
  if (config.mcp().shared() &&
      (config.mcp().max_sessions() != 0 || config.mcp().has_idle_timeout())) {
    return InvalidArgument("`max_sessions` and `idle_timeout` do not apply to a `shared` server");
  }
  const size_t limit = ReadLimit(config.max_result_bytes());
  TENON_ASSIGN_OR_RETURN(HeaderPolicy headers, HeaderPolicy::From(config));
  Connect connect;
  if (config.mcp().has_url()) {
    TENON_ASSIGN_OR_RETURN(http::Request endpoint, Endpoint(config, base));
    endpoint.headers = headers.fixed();
    connect = [=](Loop& loop, auto& listener) {
      return mcp::MakeHttpLink(loop, listener, endpoint, limit);
    };
  } else {
    TENON_ASSIGN_OR_RETURN(const Program program,
                           Program::From(config.mcp().command(), config, base));
    connect = [=](Loop& loop, auto& listener) {
      return mcp::MakeStdioLink(loop, listener, program, limit);
    };
  }
  return std::make_shared<McpSource>(config, std::move(headers), std::move(connect));
}

}  // namespace tenon::tools
