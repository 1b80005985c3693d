#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace tenon::testing {

// An OpenAI-compatible embeddings endpoint on loopback. It lists its vectors in reverse, as their
// `index` allows.
class EmbeddingsServer {
 public:
  using Model = std::function<std::vector<float>(std::string_view)>;

  explicit EmbeddingsServer(Model model);
  ~EmbeddingsServer();

  std::string base_url() const { return "http://127.0.0.1:" + std::to_string(port_) + "/v1"; }
  // Answers one more of the coming requests with this.
  void Script(int status, std::string body);
  size_t texts_embedded();
  // The head and body of the last request.
  std::string last_request();

 private:
  void Serve(int socket);
  std::pair<int, std::string> Answer(const std::string& request, std::string_view body);

  const Model model_;
  int listener_ = -1;
  int port_ = 0;
  std::mutex mutex_;
  std::vector<std::pair<int, std::string>> script_;
  size_t texts_embedded_ = 0;
  std::string last_request_;
  std::vector<std::pair<int, std::thread>> connections_;
  std::thread acceptor_;
};

}  // namespace tenon::testing
