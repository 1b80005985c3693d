#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "daemon/tools/mcp/link.h"
#include "runtime/json/document.h"

namespace tenon::mcp {

struct Request {
  std::string method;
  // The members of `params` and of its `_meta`: names, and values as JSON text on one line.
  std::vector<std::pair<std::string, std::string>> params;
  std::vector<std::pair<std::string, std::string>> meta;
  http::Headers headers;
  // Copies of parameters, which the stateless protocol wants as headers too.
  http::Headers mirrored;
};

// A whole response that has a `result`. Its strings may be invalid UTF-8. The server's own error
// is Unknown; for the others see Link::Send.
using Reply = absl::StatusOr<json::Document>;

using LinkMaker = std::function<std::unique_ptr<Link>(Link::Listener&)>;

// JSON-RPC with one MCP server over one link, on one Loop. It must outlive its Pendings.
//
// It opens with `initialize`, and speaks the stateless protocol of 2026-07-28 only to a server that
// refuses that. Every server answers `initialize` one way or the other, whereas older ones may
// ignore `server/discover`, or die of it.
class Session : Link::Listener {
 public:
  // `changes` goes up whenever the server's tools may have changed. Unless it `watches`, it opens
  // no channel to hear of that.
  Session(Loop& loop, const LinkMaker& make_link, std::atomic<uint64_t>& changes,
          bool watches = true);
  ~Session() override;

  // Calls `done` once the handshake is over, however it went.
  Pending WhenOpen(Callback<absl::Status> done);
  bool is_open() const { return opened_ && !broken(); }
  // Whether it is of no use for new requests.
  bool broken() const { return !failure_.ok(); }

  // Cancelling it tells the server.
  Pending Ask(const Request& request, Callback<Reply> done);

  Pending Close(Callback<> done);

 private:
  class Question;

  void Initialize();
  void OnInitialized(const Reply& reply);
  void Discover(absl::Status refusal);
  void Opened(absl::Status status);
  void Watch();

  // Sends a message that gets no response.
  void Tell(std::string text);
  http::Headers VersionHeader() const;

  bool OnMessage(std::string_view text) override;
  void OnBroken(absl::Status why) override;

  Loop& loop_;
  std::atomic<uint64_t>& changes_;
  const bool watches_;
  std::unique_ptr<Link> link_;
  // Empty until it is agreed.
  std::string version_;
  bool stateless_ = false;
  bool opened_ = false;
  bool closing_ = false;
  absl::Status failure_;
  int64_t last_id_ = 0;
  std::map<int64_t, Question*> questions_;
  std::map<int64_t, Pending> telling_;
  std::vector<Callback<absl::Status>> waiting_;
  Pending opening_;
  Pending timer_;
  Pending watching_;
};

}  // namespace tenon::mcp
