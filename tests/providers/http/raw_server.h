#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace tenon::http {

// An HTTP/1.1 server on a loopback port that sends exactly the bytes that a test gives it.
class RawServer {
 public:
  class Connection {
   public:
    explicit Connection(int socket) : socket_(socket) {}
    void Write(std::string_view bytes) const;
    void Close() const;
    void WaitForHangUp() const;

   private:
    int socket_;
  };

  // Called with each whole request, on its connection's own thread.
  using Handler = std::function<void(const std::string& request, const Connection& connection)>;

  explicit RawServer(Handler handler);
  ~RawServer();

  // A whole response.
  static std::string Reply(std::string_view body, int status = 200);

  const std::string& url() const { return url_; }
  int connections() const { return connections_; }
  int requests() const { return requests_; }

 private:
  void Accept();
  void Serve(int socket);

  Handler handler_;
  int listener_;
  std::string url_;
  std::atomic<int> connections_ = 0;
  std::atomic<int> requests_ = 0;
  std::vector<std::pair<int, std::thread>> served_;
  std::thread acceptor_;
};

}  // namespace tenon::http
