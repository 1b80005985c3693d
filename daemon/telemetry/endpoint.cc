#include "daemon/telemetry/endpoint.h"

#include <pthread.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>
#include <list>
#include <thread>
#include <vector>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "providers/io/loop.h"
#include "runtime/base/status.h"

namespace tenon::telemetry {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr size_t kMaxRequestBytes = 16 << 10;
constexpr size_t kMaxVisits = 64;
constexpr Duration kMaxVisitTime = std::chrono::seconds(10);

std::string Respond(const std::string& request, const Endpoint::Pages& pages) {
  const std::vector<absl::string_view> words =
      absl::StrSplit(request, absl::MaxSplits(absl::ByAnyChar(" ?"), 2));
  const bool head = words[0] == "HEAD";
  const auto reply = [head](const char* status, const std::string& body) {
    return absl::StrCat("HTTP/1.1 ", status,
                        "\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8"
                        "\r\nAllow: GET, HEAD\r\nConnection: close\r\nContent-Length: ",
                        body.size(), "\r\n\r\n", head ? "" : body);
  };
  if (words.size() < 3) return reply("400 Bad Request", "bad request\n");
  if (!head && words[0] != "GET") return reply("405 Method Not Allowed", "use GET\n");
  if (words[1] == "/metrics") return reply("200 OK", pages.metrics());
  if (words[1] == "/livez") return reply("200 OK", "live\n");
  if (words[1] != "/readyz") return reply("404 Not Found", "try /metrics, /livez or /readyz\n");
  return pages.ready() ? reply("200 OK", "ready\n")
                       : reply("503 Service Unavailable", "not ready\n");
}

// One connection, which carries one request.
struct Visit {
  void Close() {
    error_code ignored;
    socket.close(ignored);
  }

  tcp::socket socket;
  std::string bytes;
  Pending timeout;
};

class AsioEndpoint : public Endpoint {
 public:
  explicit AsioEndpoint(Pages pages) : pages_(std::move(pages)) {}

  ~AsioEndpoint() override {
    loop_.Stop();
    if (thread_.joinable()) thread_.join();
  }

  absl::Status Listen(const std::string& host, int port) {
    try {
      const std::string bare(absl::StripSuffix(absl::StripPrefix(host, "["), "]"));
      const auto addresses =
          tcp::resolver(loop_.io()).resolve(bare, std::to_string(port), tcp::resolver::passive);
      acceptor_ = tcp::acceptor(loop_.io(), addresses.begin()->endpoint());
      port_ = acceptor_.local_endpoint().port();
    } catch (const boost::system::system_error& error) {
      return InvalidArgument("cannot serve metrics on ", host, ":", port, ": ",
                             error.code().message());
    }
    Accept();
    thread_ = std::thread([this] {
      pthread_setname_np(pthread_self(), "tenon-metrics");
      loop_.Run();
    });
    return absl::OkStatus();
  }

  int port() const override { return port_; }

 private:
  void Accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (error) {
        // Out of descriptors, most likely, and an immediate retry would spin.
        pause_ = loop_.After(std::chrono::milliseconds(100), [this] { Accept(); });
        return;
      }
      Serve(std::make_shared<Visit>(Visit{std::move(socket)}));
      Accept();
    });
  }

  void Serve(const std::shared_ptr<Visit>& visit) {
    // The oldest makes room, so that idle connections can starve neither probes nor runs.
    visits_.remove_if([](const std::weak_ptr<Visit>& each) { return each.expired(); });
    if (visits_.size() == kMaxVisits) {
      visits_.front().lock()->Close();
      visits_.pop_front();
    }
    visits_.push_back(visit);
    visit->timeout = loop_.After(kMaxVisitTime, [raw = visit.get()] { raw->Close(); });
    asio::async_read_until(visit->socket, asio::dynamic_buffer(visit->bytes, kMaxRequestBytes),
                           "\r\n\r\n", [this, visit](error_code error, size_t) {
                             if (error) return;
                             visit->bytes = Respond(visit->bytes, pages_);
                             asio::async_write(visit->socket, asio::buffer(visit->bytes),
                                               [visit](error_code, size_t) {});
                           });
  }

  const Pages pages_;
  Loop loop_;
  tcp::acceptor acceptor_{loop_.io()};
  std::list<std::weak_ptr<Visit>> visits_;
  Pending pause_;
  int port_ = 0;
  std::thread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Endpoint>> Endpoint::Start(const std::string& host, int port,
                                                          Pages pages) {
  auto endpoint = std::make_unique<AsioEndpoint>(std::move(pages));
  TENON_RETURN_IF_ERROR(endpoint->Listen(host, port));
  return endpoint;
}

}  // namespace tenon::telemetry
