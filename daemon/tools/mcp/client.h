#pragma once

#include <atomic>
#include <memory>

#include "daemon/tools/mcp/session.h"
#include "runtime/base/time.h"

namespace tenon::mcp {

// Requests to one MCP server, on one Loop. It opens a session on first use, and a new one when the
// server has died or forgotten the last. It must outlive its Pendings.
class Client {
 public:
  // `patience` is how long a request keeps trying to reach a server that is not up. If it
  // `watches`, it keeps a channel open to hear of changes to the tools.
  Client(LinkMaker make_link, Duration patience, bool watches)
      : make_link_(std::move(make_link)), patience_(patience), watches_(watches) {}

  // A request that the server may have acted on is sent again only if it is `repeatable`.
  Pending Ask(Loop& loop, Request request, bool repeatable, Callback<Reply> done);

  // Ends the session politely. Null if there is none.
  Pending Close(Callback<> done);

  // Goes up whenever the server's tools may have changed. Any thread may read it.
  uint64_t changes() const { return changes_; }

 private:
  class Attempts;

  const LinkMaker make_link_;
  const Duration patience_;
  const bool watches_;
  std::atomic<uint64_t> changes_ = 0;
  // Shared with the requests that are still using it.
  std::shared_ptr<Session> session_;
};

}  // namespace tenon::mcp
