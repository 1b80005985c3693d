#include "tests/providers/http/raw_server.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace tenon::http {
namespace {

bool ReadMore(int socket, std::string& bytes) {
  std::array<char, 16384> buffer;
  const ssize_t count = recv(socket, buffer.data(), buffer.size(), 0);
  if (count > 0) bytes.append(buffer.data(), count);
  return count > 0;
}

bool IsWhole(const std::string& request) {
  constexpr std::string_view kLength = "Content-Length: ";
  const size_t head = request.find("\r\n\r\n");
  if (head == std::string::npos) return false;
  const size_t length = request.find(kLength);
  return length > head || request.size() >= head + 4 + std::atol(&request[length + kLength.size()]);
}

}  // namespace

void RawServer::Connection::Write(std::string_view bytes) const {
  send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void RawServer::Connection::Close() const { shutdown(socket_, SHUT_RDWR); }

void RawServer::Connection::WaitForHangUp() const {
  std::string ignored;
  while (ReadMore(socket_, ignored)) ignored.clear();
}

RawServer::RawServer(Handler handler)
    : handler_(std::move(handler)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0) std::abort();
  getsockname(listener_, generic, &size);
  url_ = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  // A developer's proxy must not get the tests' requests.
  setenv("no_proxy", "*", 1);
  acceptor_ = std::thread([this] { Accept(); });
}

RawServer::~RawServer() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
  for (auto& [socket, thread] : served_) {
    shutdown(socket, SHUT_RDWR);
    thread.join();
    close(socket);
  }
}

std::string RawServer::Reply(std::string_view body, int status) {
  return "HTTP/1.1 " + std::to_string(status) +
         " X\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + std::string(body);
}

void RawServer::Accept() {
  for (int socket = 0; (socket = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    const int on = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    ++connections_;
    served_.emplace_back(socket, std::thread([this, socket] { Serve(socket); }));
  }
}

void RawServer::Serve(int socket) {
  for (std::string request; ReadMore(socket, request);) {
    if (!IsWhole(request)) continue;
    ++requests_;
    handler_(request, Connection(socket));
    request.clear();
  }
}

}  // namespace tenon::http
