#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "daemon/tools/program.h"
#include "providers/http/client.h"
#include "runtime/base/pending.h"

namespace tenon::mcp {

struct Outgoing {
  // One JSON-RPC message, on one line.
  std::string text;
  // Only HTTP carries them.
  http::Headers headers;
  bool is_request = false;
};

// Carries JSON-RPC messages to and from one MCP server, on one Loop. It must outlive its Pendings.
class Link {
 public:
  // Neither method may destroy the link or any of its Pendings, though either may send.
  class Listener {
   public:
    virtual ~Listener() = default;
    // Returns whether the text was a response.
    virtual bool OnMessage(std::string_view text) = 0;
    // The server is gone or has forgotten the session, so a new link is needed.
    virtual void OnBroken(absl::Status why) = 0;
  };

  virtual ~Link() = default;

  virtual bool is_http() const = 0;

  // `over` is called once a message that is no request has been taken, and once it is clear that a
  // request will get no response. NotFound means that the session had expired and the message was
  // not acted on; Unavailable, that the server could not be reached or went away.
  virtual Pending Send(Outgoing message, Callback<absl::Status> over) = 0;

  // Opens a channel for what the server says unasked, where that takes a request of its own.
  virtual Pending Listen(http::Headers headers, Callback<absl::Status> over) = 0;

  // Tells the server that the session is over.
  virtual Pending Close(http::Headers headers, Callback<> done) = 0;
};

// Starts the program. Messages are lines of its standard input and output.
std::unique_ptr<Link> MakeStdioLink(Loop& loop, Link::Listener& listener,
                                    const tools::Program& program, size_t max_message_bytes);

// Streamable HTTP. Every request starts as a copy of `endpoint`.
std::unique_ptr<Link> MakeHttpLink(Loop& loop, Link::Listener& listener,
                                   const http::Request& endpoint, size_t max_message_bytes);

}  // namespace tenon::mcp
