// An MCP server's messages, one a line, to a session that lists the tools and calls the first.

#include <string>

#include "daemon/tools/definition.h"
#include "daemon/tools/mcp/messages.h"
#include "providers/io/loop.h"
#include "runtime/base/text.h"
#include "tests/fuzz/target.h"

namespace tenon::fuzz {
namespace {

// Checks what the session sends, and drops it.
class CheckingLink : public mcp::Link {
 public:
  explicit CheckingLink(Loop& loop) : loop_(loop) {}

  bool is_http() const override { return true; }

  Pending Send(mcp::Outgoing message, Callback<absl::Status> over) override {
    Require(message.text.find('\n') == std::string::npos, message.text);
    Require(json::Document().Parse(message.text, json::Syntax::kEnvelope).ok(), message.text);
    for (const auto& [name, value] : message.headers) {
      Require(value.find_first_of("\r\n") == std::string::npos, value);
    }
    if (message.is_request) return std::make_unique<Operation>();
    return loop_.Soon([over = std::move(over)]() mutable { over(absl::OkStatus()); });
  }

  Pending Listen(http::Headers, Callback<absl::Status>) override { return nullptr; }
  Pending Close(http::Headers, Callback<>) override { return nullptr; }

 private:
  Loop& loop_;
};

void CheckResult(const mcp::Reply& reply) {
  if (!reply.ok()) return RequireUtf8(Std(reply.status().message()));
  for (const bool json_is_expected : {false, true}) {
    const v1::ToolResult result = mcp::ReadResult(reply->root()["result"], json_is_expected);
    Require(result.has_error() || result.has_result_json());
    Require(v1::ToolResult().ParseFromString(result.SerializeAsString()));
  }
}

Pending CallFirstTool(mcp::Session& session, const mcp::Reply& listing) {
  if (!listing.ok()) return nullptr;
  const auto tools = tools::DefineTools({}, mcp::ReadTools(listing->root()["result"]["tools"]));
  RequireUtf8(Std(tools.status().message()));
  if (!tools.ok() || tools->empty()) return nullptr;
  const google::protobuf::Map<std::string, std::string> context;
  const Metadata metadata;
  const ToolInvocation call{.tool = tools->front(),
                            .arguments_json = "{\"a\":\"x\\r\\né\",\n\"b\":{\"a\":[1]}}",
                            .context = context,
                            .metadata = metadata};
  return session.Ask(mcp::CallRequest(call, true), CheckResult);
}

const Target kMcp("mcp", [](std::string_view input) {
  Loop loop;
  mcp::Link::Listener* listener = nullptr;
  std::atomic<uint64_t> changes = 0;
  const mcp::LinkMaker make_link = [&](mcp::Link::Listener& session) {
    listener = &session;
    return std::make_unique<CheckingLink>(loop);
  };
  mcp::Session session(loop, make_link, changes);
  Pending calling;
  Pending listing;
  const Pending opening = session.WhenOpen([&](const absl::Status& status) {
    if (!status.ok()) return RequireUtf8(Std(status.message()));
    listing = session.Ask({.method = "tools/list"}, [&](const mcp::Reply& reply) {
      calling = CallFirstTool(session, reply);
    });
  });

  // Several turns of the loop pass between two messages, so that each is dealt with in full.
  constexpr size_t kTurns = 6;
  const std::vector<std::string_view> lines = Lines(input);
  size_t turn = 0;
  Callback<> step = [&] {
    if (turn / kTurns == lines.size()) return loop.Stop();
    if (turn % kTurns == 0) listener->OnMessage(lines[turn / kTurns]);
    ++turn;
    loop.Post([&] { step(); });
  };
  loop.Post([&] { step(); });
  loop.Run();
});

}  // namespace
}  // namespace tenon::fuzz
