#include "daemon/tools/mcp/session.h"

#include <algorithm>
#include <array>

#include "providers/io/loop.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/json/writer.h"

namespace tenon::mcp {
namespace {

constexpr std::string_view kStateless = "2026-07-28";
// The versions that have `initialize`, newest first.
constexpr std::array<std::string_view, 4> kVersions = {"2025-11-25", "2025-06-18", "2025-03-26",
                                                       "2024-11-05"};
constexpr const char* kClientInfo = R"({"name":"tenon","version":")" TENON_VERSION R"("})";

// Far longer than a run waits, because a package runner may have to install the server first.
constexpr Duration kHandshakeTime = std::chrono::minutes(2);
constexpr Duration kWatchPause = std::chrono::seconds(1);

std::string Encode(int64_t id, const Request& request, bool stateless) {
  std::string text;
  json::Writer writer(text);
  writer.BeginObject().Key("jsonrpc").String("2.0").Key("id").Int(id);
  writer.Key("method").String(request.method).Key("params").BeginObject();
  for (const auto& [name, value] : request.params) writer.Key(name).Raw(value);
  if (stateless || !request.meta.empty()) {
    writer.Key("_meta").BeginObject();
    for (const auto& [name, value] : request.meta) writer.Key(name).Raw(value);
    if (stateless) {
      writer.Key("io.modelcontextprotocol/protocolVersion").String(kStateless);
      writer.Key("io.modelcontextprotocol/clientInfo").Raw(kClientInfo);
      writer.Key("io.modelcontextprotocol/clientCapabilities").Raw("{}");
    }
    writer.EndObject();
  }
  writer.EndObject().EndObject();
  return text;
}

Reply ToReply(json::Document response) {
  if (response.root()["result"].is_object()) return response;
  const json::Value error = response.root()["error"];
  return absl::UnknownError(absl::StrCat("MCP error ", error["code"].integer(), ": ",
                                         ToUtf8(error["message"].string().substr(0, 4096))));
}

// Tenon declares no capability, so `ping` is all that a server may ask.
std::string Respond(json::Value request) {
  const bool ping = request["method"].string() == "ping";
  return absl::StrCat(
      R"({"jsonrpc":"2.0","id":)", json::ToText(request["id"]),
      ping ? R"(,"result":{}})" : R"(,"error":{"code":-32601,"message":"Method not found"}})");
}

}  // namespace

class Session::Question : public Operation {
 public:
  Question(Session& session, const Request& request, Callback<Reply> done)
      : session_(session), id_(++session.last_id_), done_(std::move(done)) {
    Outgoing message{Encode(id_, request, session.stateless_), session.VersionHeader(), true};
    http::Headers& headers = message.headers;
    headers.insert(headers.end(), request.headers.begin(), request.headers.end());
    if (session.stateless_) {
      headers.emplace_back("mcp-method", request.method);
      headers.insert(headers.end(), request.mirrored.begin(), request.mirrored.end());
    }
    session.questions_[id_] = this;
    sending_ = session.link_->Send(std::move(message), [this](const absl::Status& status) {
      Settle(status.ok() ? absl::UnknownError("it ended the exchange with no MCP response")
                         : status);
    });
  }

  ~Question() override {
    if (session_.questions_.erase(id_) == 0 || !session_.is_open() || session_.closing_) return;
    // Without a session, closing the HTTP exchange says it.
    if (session_.stateless_ && session_.link_->is_http()) return;
    session_.Tell(absl::StrCat(
        R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":)", id_,
        "}}"));
  }

  // The callback waits, as it may destroy the link that is calling.
  void Settle(Reply reply) {
    if (session_.questions_.erase(id_) == 0) return;
    settling_ = session_.loop_.Soon(
        [done = std::move(done_), reply = std::move(reply)]() mutable { done(std::move(reply)); });
  }

 private:
  Session& session_;
  const int64_t id_;
  Callback<Reply> done_;
  Pending sending_;
  Pending settling_;
};

Session::Session(Loop& loop, const LinkMaker& make_link, std::atomic<uint64_t>& changes,
                 bool watches)
    : loop_(loop), changes_(changes), watches_(watches), link_(make_link(*this)) {
  timer_ = loop.After(kHandshakeTime, [this] {
    Opened(absl::UnavailableError("it did not start within " + Describe(kHandshakeTime)));
  });
  Initialize();
}

Session::~Session() { closing_ = true; }

void Session::Initialize() {
  opening_ = Ask({.method = "initialize",
                  .params = {{"protocolVersion", json::Quote(kVersions[0])},
                             {"capabilities", "{}"},
                             {"clientInfo", kClientInfo}}},
                 [this](const Reply& reply) { OnInitialized(reply); });
}

void Session::OnInitialized(const Reply& reply) {
  if (absl::IsUnknown(reply.status())) return Discover(reply.status());
  if (!reply.ok()) return Opened(reply.status());
  const std::string_view version = reply->root()["result"]["protocolVersion"].string();
  if (std::ranges::find(kVersions, version) == kVersions.end()) {
    return Opened(InvalidArgument("its MCP version, \"", ToUtf8(version.substr(0, 40)),
                                  "\", is not supported"));
  }
  version_ = version;
  opening_ =
      link_->Send({R"({"jsonrpc":"2.0","method":"notifications/initialized"})", VersionHeader()},
                  [this](const absl::Status& status) {
                    if (status.ok()) Watch();
                    Opened(status);
                  });
}

void Session::Discover(absl::Status refusal) {
  stateless_ = true;
  version_ = kStateless;
  opening_ = Ask({.method = "server/discover"}, [this, refusal](const Reply& reply) {
    if (!reply.ok()) return Opened(refusal);
    const json::Value result = reply->root()["result"];
    if (std::ranges::count(result["supportedVersions"].items(), kStateless, &json::Value::string) ==
        0) {
      return Opened(refusal);
    }
    if (result["capabilities"]["tools"]["listChanged"].is_true()) Watch();
    Opened(absl::OkStatus());
  });
}

void Session::Opened(absl::Status status) {
  opening_.reset();
  timer_.reset();
  if (!status.ok()) OnBroken(std::move(status));
  opened_ = true;
  for (Callback<absl::Status>& deliver : std::exchange(waiting_, {})) deliver(failure_);
}

Pending Session::WhenOpen(Callback<absl::Status> done) {
  auto [pending, deliver] = loop_.Expect<absl::Status>(std::move(done));
  if (opened_) {
    deliver(failure_);
  } else {
    waiting_.push_back(std::move(deliver));
  }
  return std::move(pending);
}

// Keeps a channel open for notifications, unless the server offers none.
void Session::Watch() {
  if (!watches_) return;
  const auto over = [this](const absl::Status& status) {
    if (broken() || closing_ || !(status.ok() || absl::IsUnavailable(status))) return;
    ++changes_;
    watching_ = loop_.After(kWatchPause, [this] { Watch(); });
  };
  if (stateless_) {
    watching_ = Ask({.method = "subscriptions/listen",
                     .params = {{"notifications", R"({"toolsListChanged":true})"}}},
                    [over](const Reply& reply) { over(reply.status()); });
  } else {
    watching_ = link_->Listen(VersionHeader(), over);
  }
}

Pending Session::Ask(const Request& request, Callback<Reply> done) {
  return std::make_unique<Question>(*this, request, std::move(done));
}

Pending Session::Close(Callback<> done) {
  closing_ = true;
  watching_.reset();
  return link_->Close(VersionHeader(), std::move(done));
}

void Session::Tell(std::string text) {
  // A server that never takes them must not make them pile up.
  constexpr size_t kMaxTelling = 256;
  if (telling_.size() == kMaxTelling) return;
  const int64_t key = ++last_id_;
  telling_[key] = link_->Send({std::move(text), VersionHeader()},
                              [this, key](const absl::Status&) { telling_.erase(key); });
}

http::Headers Session::VersionHeader() const {
  if (version_.empty()) return {};
  return {{"mcp-protocol-version", version_}};
}

bool Session::OnMessage(std::string_view text) {
  json::Document document;
  // Servers print banners and logs among their messages.
  if (!document.Parse(text, json::Syntax::kEnvelope).ok()) return false;
  const json::Value message = document.root();
  if (message["method"].exists()) {
    if (message["id"].exists()) Tell(Respond(message));
    if (message["method"].string() == "notifications/tools/list_changed") ++changes_;
    return false;
  }
  const auto found = questions_.find(message["id"].integer());
  if (found == questions_.end()) return false;
  found->second->Settle(ToReply(std::move(document)));
  return true;
}

void Session::OnBroken(absl::Status why) {
  if (broken()) return;
  failure_ = std::move(why);
  ++changes_;
}

}  // namespace tenon::mcp
