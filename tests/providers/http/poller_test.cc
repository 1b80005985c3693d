#include "providers/http/poller.h"

#include <gtest/gtest.h>
#include <sys/epoll.h>

#include <array>
#include <boost/asio/ip/tcp.hpp>
#include <functional>

#include "providers/io/loop.h"

namespace tenon::http {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

class PollerTest : public testing::Test {
 protected:
  PollerTest() {
    tcp::acceptor acceptor(loop_.io(), {asio::ip::address_v4::loopback(), 0});
    client_.connect(acceptor.local_endpoint());
    client_.set_option(tcp::no_delay(true));
    acceptor.accept(server_);
  }

  void RunAtMost(Duration time) {
    ASSERT_TRUE(poller_.Watch(client_.native_handle(), EPOLLIN | EPOLLOUT));
    const Pending end = loop_.After(time, [this] { loop_.Stop(); });
    loop_.Run();
  }

  Loop loop_;
  tcp::socket client_{loop_.io()};
  tcp::socket server_{loop_.io()};
  int looks_ = 0;
  std::function<void(uint32_t)> on_ready_ = [](uint32_t) {};
  Poller poller_{loop_,
                 [this](int, uint32_t events) {
                   ++looks_;
                   on_ready_(events);
                 },
                 [] { return std::chrono::milliseconds(1); }};
};

// As when an HTTP/2 upload goes on while a reply lies unread.
TEST_F(PollerTest, AMutedSocketIsHeardAgainThoughItIsAlwaysWritable) {
  bool heard = false;
  on_ready_ = [&](uint32_t events) {
    std::array<char, 1> byte{};
    client_.send(asio::buffer(byte));
    server_.receive(asio::buffer(byte));
    if (looks_ == 5) {
      poller_.Mute(client_.native_handle(), 1000);
      server_.send(asio::buffer(byte));
    }
    heard = heard || (events & EPOLLIN) != 0;
    if (heard) loop_.Stop();
  };
  RunAtMost(std::chrono::seconds(10));
  EXPECT_TRUE(heard);
}

// As when an HTTP/2 upload waits for its window.
TEST_F(PollerTest, ASocketThatIsWritableButNotWrittenToIsOfferedAgainOnlyAfterAPause) {
  on_ready_ = [&](uint32_t) {
    if (looks_ == 10) loop_.Stop();
  };
  const Instant start = Loop::Now();
  RunAtMost(std::chrono::seconds(10));
  EXPECT_EQ(looks_, 10);
  EXPECT_GT(Loop::Now() - start, std::chrono::milliseconds(100));
}

}  // namespace
}  // namespace tenon::http
