#include "tests/daemon/retrieval/embeddings_server.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "runtime/json/document.h"

namespace tenon::testing {

EmbeddingsServer::EmbeddingsServer(Model model)
    : model_(std::move(model)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener_, generic, size) != 0 || listen(listener_, 16) != 0) std::abort();
  getsockname(listener_, generic, &size);
  port_ = ntohs(address.sin_port);
  acceptor_ = std::thread([this] {
    for (int peer = 0; (peer = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      connections_.emplace_back(peer, std::thread(&EmbeddingsServer::Serve, this, peer));
    }
  });
}

EmbeddingsServer::~EmbeddingsServer() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
  for (auto& [peer, thread] : connections_) {
    shutdown(peer, SHUT_RDWR);
    thread.join();
    close(peer);
  }
}

void EmbeddingsServer::Script(int status, std::string body) {
  const std::lock_guard lock(mutex_);
  script_.emplace(script_.begin(), status, std::move(body));
}

size_t EmbeddingsServer::texts_embedded() {
  const std::lock_guard lock(mutex_);
  return texts_embedded_;
}

std::string EmbeddingsServer::last_request() {
  const std::lock_guard lock(mutex_);
  return last_request_;
}

void EmbeddingsServer::Serve(int socket) {
  constexpr std::string_view kLength = "content-length:";
  std::string request;
  std::array<char, 1 << 16> buffer{};
  for (ssize_t count = 0; (count = read(socket, buffer.data(), buffer.size())) > 0;) {
    request.append(buffer.data(), count);
    const size_t end = request.find("\r\n\r\n");
    if (end == std::string::npos) continue;
    const std::string head = absl::AsciiStrToLower(request.substr(0, end));
    const std::string_view body = std::string_view(request).substr(end + 4);
    if (body.size() < std::stoul(head.substr(head.find(kLength) + kLength.size()))) continue;
    const auto [status, answer] = Answer(request, body);
    const std::string response = absl::StrCat(
        "HTTP/1.1 ", status, " Done\r\nRetry-After: 0\r\nContent-Length: ", answer.size(),
        "\r\n\r\n", answer);
    send(socket, response.data(), response.size(), MSG_NOSIGNAL);
    request.clear();
  }
}

std::pair<int, std::string> EmbeddingsServer::Answer(const std::string& request,
                                                     std::string_view body) {
  const std::lock_guard lock(mutex_);
  last_request_ = request;
  if (!script_.empty()) {
    auto scripted = std::move(script_.back());
    script_.pop_back();
    return scripted;
  }
  json::Document document;
  if (!request.starts_with("POST /v1/embeddings ") || !document.Parse(body).ok()) return {400, ""};
  const auto texts = document.root()["input"].items();
  std::vector<std::string> items;
  for (size_t i = texts.size(); i-- > 0;) {
    if (texts[i].string().empty()) return {400, R"({"error":{"message":"empty input"}})"};
    items.push_back(absl::StrCat(R"({"index":)", i, R"(,"embedding":[)",
                                 absl::StrJoin(model_(texts[i].string()), ","), "]}"));
  }
  texts_embedded_ += texts.size();
  return {200, absl::StrCat(R"({"data":[)", absl::StrJoin(items, ","), "]}")};
}

}  // namespace tenon::testing
