#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "daemon/tools/mcp/client.h"
#include "tenon/v1/tool.pb.h"

namespace tenon::mcp {

// A client of one MCP server for each tenant, because a server may keep state in a session. It
// belongs to one Loop, and must outlive its Pendings.
class TenantClients {
 public:
  // The last two are those of each Client.
  TenantClients(const v1::McpServer& config, LinkMaker make_link, Duration patience);
  ~TenantClients();

  // It lists the tools, and serves runs without a tenant.
  Client& common() { return common_; }
  const Client& common() const { return common_; }

  // As Client::Ask. At the limit of sessions a new tenant gets ResourceExhausted: to make room
  // would be to lose another's state in the middle of its work.
  Pending Ask(Loop& loop, const std::string& tenant, Request request, bool repeatable,
              Callback<Reply> done);

  // Ends every session politely, and calls `done`, perhaps at once. No request may be in flight.
  void Close(std::function<void()> done);

  // How long a server is given to take in that its session is over.
  static constexpr Duration kGrace = std::chrono::milliseconds(500);

 private:
  struct Seat;
  class Visit;

  void Vacate(Loop& loop, const std::string& tenant);

  const bool shared_;
  const size_t max_sessions_;
  const Duration idle_timeout_;
  const LinkMaker make_link_;
  const Duration patience_;
  Client common_;
  absl::flat_hash_map<std::string, std::unique_ptr<Seat>> seats_;
  std::list<std::unique_ptr<Seat>> leaving_;
  std::list<Pending> closing_;
};

}  // namespace tenon::mcp
