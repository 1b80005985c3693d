// The least that any program must do for a run: send each turn's request, and read the reply. It
// parses nothing, calls no tool and has no caller. ../contenders.py describes its commands.
//
//   bench_floor PLAN

#include <arpa/inet.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <array>
#include <chrono>
#include <fstream>
#include <iostream>
#include <iterator>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "runtime/json/document.h"

namespace tenon {
namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

// The mock picks its reply by the number of the assistant's messages.
std::vector<std::string> Requests(const std::string& model, int64_t turns) {
  std::vector<std::string> requests;
  for (std::string messages = R"({"role":"user","content":""})"; turns-- > 0;
       messages += R"(,{"role":"assistant"})") {
    const std::string body =
        absl::StrCat(R"({"stream":true,"response_format":{"type":"json_schema"},"model":")", model,
                     R"(","messages":[)", messages, "]}");
    requests.push_back(absl::StrCat(
        "POST /v1/chat/completions HTTP/1.1\r\nhost: mock\r\ncontent-length: ", body.size(),
        "\r\n\r\n", body));
  }
  return requests;
}

class Load {
 public:
  explicit Load(json::Value plan) : turns_(plan["turns"].integer()) {
    const std::string url(plan["base_url"].string());
    mock_.sin_port = htons(std::stoi(url.substr(url.rfind(':') + 1)));
    mock_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  }

  // The milliseconds of each run.
  std::vector<double> Run(json::Value command) {
    requests_ = Requests(std::string(command["model"].string()), turns_);
    const std::chrono::duration<double> length(std::stod(std::string(command["seconds"].digits())));
    const auto deadline = Clock::now() + length;
    int64_t open = command["concurrency"].integer();
    // As Tenon does, it looks at many connections every 7 ms, and waits on a lone one.
    const auto rest = std::chrono::milliseconds(open > 1 ? 7 : 0);
    while (std::ssize(connections_) < open) Connect();
    for (Connection& connection : connections_) Send(connection);
    std::vector<double> times;
    std::array<epoll_event, 256> events;
    while (open > 0) {
      const auto next_look = Clock::now() + rest;
      const int count = epoll_wait(set_, events.data(), events.size(), -1);
      for (int i = 0; i < count; ++i) {
        Connection& connection = connections_[events[i].data.u32];
        if (!ReadToEnd(connection)) continue;
        if (++connection.turn == turns_) {
          connection.turn = 0;
          times.push_back(Milliseconds(Clock::now() - connection.began).count());
        }
        connection.turn > 0 || Clock::now() < deadline ? Send(connection) : void(--open);
      }
      std::this_thread::sleep_until(next_look);
    }
    return times;
  }

 private:
  struct Connection {
    int socket = -1;
    int64_t turn = 0;
    Clock::time_point began;
  };

  void Connect() {
    const int socket = ::socket(AF_INET, SOCK_STREAM, 0);
    if (connect(socket, reinterpret_cast<const sockaddr*>(&mock_), sizeof mock_) != 0) std::abort();
    epoll_event event{EPOLLIN, {.u32 = static_cast<uint32_t>(connections_.size())}};
    epoll_ctl(set_, EPOLL_CTL_ADD, socket, &event);
    connections_.push_back({socket});
  }

  void Send(Connection& connection) const {
    if (connection.turn == 0) connection.began = Clock::now();
    const std::string& request = requests_[connection.turn];
    send(connection.socket, request.data(), request.size(), 0);
  }

  // Whether the last chunk has come.
  bool ReadToEnd(const Connection& connection) {
    const ssize_t size = recv(connection.socket, buffer_.data(), buffer_.size(), 0);
    if (size <= 0) std::abort();
    return std::string_view(buffer_.data(), size).ends_with("0\r\n\r\n");
  }

  const int64_t turns_;
  const int set_ = epoll_create1(0);
  sockaddr_in mock_{.sin_family = AF_INET};
  std::vector<std::string> requests_;
  std::vector<Connection> connections_;
  std::vector<char> buffer_ = std::vector<char>(size_t{4} << 20);
};

}  // namespace
}  // namespace tenon

int main(int argc, char** argv) {
  std::ifstream file(argc == 2 ? argv[1] : "");
  tenon::json::Document document;
  if (!document.Parse(std::string(std::istreambuf_iterator<char>(file), {})).ok()) {
    std::cerr << "usage: bench_floor PLAN\n";
    return 2;
  }
  tenon::Load load(document.root());
  std::cout << "{}" << std::endl;
  for (std::string line; std::getline(std::cin, line) && document.Parse(line).ok();) {
    std::cout << R"({"tool_calls":0,"error":"","latencies_ms":[)"
              << absl::StrJoin(load.Run(document.root()), ",") << "]}" << std::endl;
  }
}
